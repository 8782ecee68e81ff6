package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/diffcc/diffcc/compiler/view"
	"github.com/diffcc/diffcc/corpus"
	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print a shell's completion script",
		Long:  "Print the script that completes commands, flags and their values. For bash it needs the bash-completion package.",
		Example: `  source <(diffcc completion bash)    # in ~/.bashrc
  source <(diffcc completion zsh)     # in ~/.zshrc, after compinit
  diffcc completion fish > ~/.config/fish/completions/diffcc.fish`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      expect(cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs)),
		RunE: func(command *cobra.Command, args []string) error {
			switch root := command.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(os.Stdout, true)
			case "zsh":
				return root.GenZshCompletion(os.Stdout)
			case "fish":
				return root.GenFishCompletion(os.Stdout, true)
			default:
				return root.GenPowerShellCompletionWithDesc(os.Stdout)
			}
		},
	}
}

// registerCompletions completes each flag's value and each argument by the word that stands for it in the help.
func registerCompletions(command *cobra.Command) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(flag)
		cobra.CheckErr(command.RegisterFlagCompletionFunc(flag.Name, completionOf(placeholder)))
	})
	if command.ValidArgsFunction == nil && command.ValidArgs == nil && !command.HasSubCommands() {
		words := strings.Fields(command.Use + " none")
		first := slices.IndexFunc(words, func(word string) bool { return word == "none" || word[0] >= 'A' && word[0] <= 'Z' })
		command.ValidArgsFunction = completionOf(strings.TrimRight(words[first], ".c"))
		if strings.Contains(command.Use, "ID...") {
			command.ValidArgsFunction = completeFolderThenFindings
		}
	}
	for _, child := range command.Commands() {
		registerCompletions(child)
	}
}

func completionOf(placeholder string) cobra.CompletionFunc {
	switch placeholder {
	case "DIR", "FOLDER", "REPO":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "FILE", "SMALL", "SCRIPT", "CMD":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case "T":
		return oneOf(targetNames()...)
	case "RUNNER": // or else a program
		return cobra.FixedCompletions([]string{"native", "qemu", toolchain.Interpreter}, cobra.ShellCompDirectiveDefault)
	case "WHICH":
		return oneOf("any", "new")
	case "LIST":
		return completeFeatures
	case "ID":
		return completeFindings
	}
	return cobra.NoFileCompletions
}

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

func targetNames() (names []string) {
	for _, target := range toolchain.Targets() {
		names = append(names, target.Name)
	}
	return names
}

// joinFeatureList rewrites a line that ends in "--features -a", where cobra would complete a flag.
func joinFeatureList(args []string) {
	if last := len(args) - 1; last > 0 && args[last-1] == "--features" {
		args[last-1], args[last] = "--features=all", "--features="+args[last]
	}
}

// completeFeatures completes the last name of a list, with a minus sign if the first has one.
func completeFeatures(_ *cobra.Command, _ []string, typed string) (lists []string, directive cobra.ShellCompDirective) {
	before, sign := typed[:strings.LastIndexByte(typed, ',')+1], ""
	directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	if strings.HasPrefix(typed, "-") {
		sign, directive = "-", cobra.ShellCompDirectiveNoFileComp // with NoSpace, fish's script takes the list for a flag
	} else if before == "" {
		lists = []string{"all", "none"}
	}
	for _, feature := range (gen.AllFeatures | gen.Extensions).Each() {
		if name := sign + feature.Names()[0]; !slices.Contains(strings.Split(before, ","), name) {
			lists = append(lists, before+name)
		}
	}
	return lists, directive
}

func completeFolderThenFindings(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return completionOf("DIR")(command, args, typed)
	}
	return completeFindings(command, args[:1], typed)
}

func completeFindings(_ *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	for _, dir := range args {
		if campaign, err := corpus.Read(dir); err == nil {
			for _, finding := range campaign.Findings {
				ids = append(ids, finding.ID)
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// completeCompilerFlags serves cc, whose flags cobra does not parse.
func completeCompilerFlags(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	flag, _, joined := strings.Cut(typed, "=")
	if !joined && len(args) > 0 {
		flag = args[len(args)-1]
	}
	switch {
	case flag == "--emit":
		return oneOf(view.Names()...)(command, args, typed)
	case flag == "--target":
		return oneOf(targetNames()...)(command, args, typed)
	case strings.HasPrefix(typed, "--") && !joined:
		return []string{"--emit=", "--target="}, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return nil, cobra.ShellCompDirectiveDefault
}
