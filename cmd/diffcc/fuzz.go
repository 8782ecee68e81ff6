package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffcc/diffcc/corpus"
	"github.com/diffcc/diffcc/corpus/campaign"
	"github.com/diffcc/diffcc/corpus/report"
	"github.com/diffcc/diffcc/gen"
)

// campaignFlags holds what describes a campaign.
type campaignFlags struct {
	given     campaign.Campaign
	toolchain *toolchainFlags
	seed      uint64
	features  string
	shard     string
	leaveOut  []string
	failOn    string
	json      bool
}

func addCampaignFlags(command *cobra.Command) *campaignFlags {
	flags := &campaignFlags{toolchain: addToolchainFlags(command)}
	set, plan := command.Flags(), &flags.given
	set.DurationVar(&plan.Time, "time", 0, "stop after this `TIME`, like 30s or 8h")
	set.Int64Var(&plan.Programs, "programs", 0, "stop after `N` programs")
	set.IntVar(&plan.MaxFindings, "max-findings", 0, "stop after `N` new findings")
	set.Uint64Var(&flags.seed, "seed", 0, "the seed `N` of the first program (default: where the folder's last run stopped, or a random one)")
	set.IntVar(&plan.Size, "size", 0, fmt.Sprintf("give each program about `N` statements (default: %d)", gen.DefaultSize))
	set.StringVar(&flags.features, "features", "all", "a `LIST` of language features: a,b for only these, -a,-b for all but these, or none (see gen --features help)")
	set.StringVar(&plan.Out, "out", "diffcc-out", "keep findings in `DIR`, and go on from those that it holds")
	set.StringVar(&flags.failOn, "fail-on", "any", "exit 1 on `WHICH` failing findings: any, or new (and regressed)")
	set.BoolVar(&plan.Explore, "explore", false, "draw flags for gcc and clang, and vary the programs that make them do something rare")
	set.BoolVar(&flags.json, "json", false, "print one JSON object at the end")
	return flags
}

func (flags *campaignFlags) campaign(command *cobra.Command) (plan campaign.Campaign, err error) {
	plan = flags.given
	if min(int64(plan.Time), plan.Programs, int64(plan.MaxFindings), int64(plan.Jobs), int64(plan.Size)) < 0 {
		return plan, errors.New("--time, --programs, --max-findings, --jobs and --size cannot be negative")
	}
	if flags.failOn != "any" && flags.failOn != "new" {
		return plan, fmt.Errorf("--fail-on is any or new, not %q", flags.failOn)
	}
	if command.Flags().Changed("programs") && plan.Programs == 0 {
		plan.ReplayOnly = true
	}
	if command.Flags().Changed("seed") {
		plan.Seed = &flags.seed
	}
	if flags.shard != "" {
		index, count, _ := strings.Cut(flags.shard, "/")
		plan.Shard.Index, _ = strconv.ParseInt(index, 10, 32)
		plan.Shard.Count, _ = strconv.ParseInt(count, 10, 32)
		if plan.Shard.Index < 1 || plan.Shard.Index > plan.Shard.Count {
			return plan, fmt.Errorf("--shard is I/N with I from 1 to N, not %q", flags.shard)
		}
	}
	for _, name := range flags.leaveOut {
		plan.LeaveOut = append(plan.LeaveOut, campaign.Technique(name))
	}
	if plan.Toolchain, err = flags.toolchain.config(); err != nil {
		return plan, err
	}
	features, err := campaign.ParseFeatures(flags.features)
	if err != nil {
		return plan, err
	}
	plan.Features = &features
	plan.Worker, err = workerCommand(jobService)
	return plan, err
}

func fuzzCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fuzz",
		Short: "Test compilers on generated programs, and shrink what fails",
		Long: "Test compilers on generated programs until Ctrl-C or a limit, and keep one shrunk finding for each bug.\n" +
			"Exit status: 0 all agree, 1 a finding, 2 wrong usage or a broken environment.",
		Example: `  diffcc fuzz --time 30s
  diffcc fuzz --cc 'gcc -O3' --cc 'clang -O2' --time 1h
  diffcc fuzz --cc './mycc {src} -o {asm}' --features none --max-findings 1`,
		Args: expect(cobra.NoArgs),
	}
	flags := addCampaignFlags(command)
	command.Flags().IntVar(&flags.given.Jobs, "jobs", 0, jobsUsage)
	command.Flags().StringVar(&flags.given.Corpus, "corpus", "", "test variants of the C files in `FOLDER`, not generated programs")
	command.Flags().StringArrayVarP(&flags.given.IncludeDirs, "include-dir", "I", nil, "search `DIR` for the corpus's headers")
	command.Flags().StringArrayVarP(&flags.given.Defines, "define", "D", nil, "define the macro `NAME` or NAME=VALUE in the corpus")
	command.Flags().StringVar(&flags.shard, "shard", "", "run only share `I/N` of the programs")
	command.Flags().StringSliceVar(&flags.leaveOut, "leave-out", nil, "do without a `LIST` of techniques: flags, closed, objects or feedback")
	command.RunE = flags.runner(campaign.Campaign.Run)
	return command
}

const jobsUsage = "test `N` programs at once (default: one a core)"

// runner returns the body of a command that runs the campaign in its own way.
func (flags *campaignFlags) runner(run func(campaign.Campaign, context.Context) (campaign.Summary, error)) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		plan, err := flags.campaign(command)
		if err != nil {
			return err
		}
		ctx, stop := interruptible(command)
		defer stop()
		status := newStatusLine()
		plan.Observer = flags.observer(status, ctx.Err)
		summary, err := run(plan, ctx)
		status.clear()
		if err != nil {
			return err
		}
		return flags.conclude(summary)
	}
}

func (flags *campaignFlags) observer(status *statusLine, interrupted func() error) campaign.Observer {
	told := false
	return campaign.Observer{
		Started: func(seed uint64) { status.note(fmt.Sprintf("seed %d; findings go to %s", seed, flags.given.Out)) },
		Note:    status.note,
		Progress: func(summary campaign.Summary) {
			if !told && summary.Shrinking > 0 && interrupted() != nil {
				told = true
				status.note("finishing the shrinks under way; a second Ctrl-C leaves them for the next run")
			}
			text := report.Progress(summary.Progress, summary.Findings)
			if summary.Shrinking > 0 {
				text += ", shrinking"
			}
			status.show(text)
		},
		Finding: func(finding *corpus.Finding) {
			if flags.json {
				status.note(finding.ID + ": " + finding.Title())
				return
			}
			status.clear()
			_ = printResult(report.Finding(paletteOf(os.Stdout), finding, flags.given.Out) + "\n") // the summary reports a failure
		},
	}
}

// conclude prints a run's result, and returns its exit status.
func (flags *campaignFlags) conclude(summary campaign.Summary) error {
	var err error
	if flags.json {
		err = printJSON(report.JSON(summary.Progress, &summary.Seed, summary.Findings))
	} else {
		err = printResult(report.Summary(paletteOf(os.Stdout), summary.Progress, summary.Findings))
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(summary.Findings, func(f *corpus.Finding) bool {
		return summary.Checked[f.ID] && f.Failing() && !f.IsIgnored() && (flags.failOn == "any" || f.Status != corpus.Known)
	}) {
		return exitWith(statusFinding, nil)
	}
	return nil
}
