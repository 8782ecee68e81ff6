package shrink

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// disableFlag is the built-in compiler's flag whose value is a list.
const disableFlag = "-fdisable="

// flag is the least that can be left out of a command: a word, an option with its argument, or an item of a list.
type flag []string

// takesArgument lists the options whose argument is the next word.
var takesArgument = []string{
	"-mllvm", "--param", "-Xclang", "-Xlinker", "-Xassembler", "-Xpreprocessor", "-target", "-arch",
	"-I", "-D", "-U", "-B", "-L", "-l", "-x", "-include", "-isystem", "-iquote", "-isysroot", "--sysroot",
}

func splitFlags(words []string) (flags []flag) {
	for len(words) > 0 {
		length := 1
		if slices.Contains(takesArgument, words[0]) {
			length = min(2, len(words))
		}
		if list, isList := strings.CutPrefix(words[0], disableFlag); isList {
			for item := range strings.SplitSeq(list, ",") {
				flags = append(flags, flag{disableFlag + item})
			}
		} else {
			flags = append(flags, words[:length])
		}
		words = words[length:]
	}
	return flags
}

func joinFlags(flags []flag) (words []string) {
	for _, f := range flags {
		item, isItem := strings.CutPrefix(f[0], disableFlag)
		if last := len(words) - 1; isItem && last >= 0 && strings.HasPrefix(words[last], disableFlag) {
			words[last] += "," + item
		} else {
			words = append(words, f...)
		}
	}
	return words
}

// minimise returns a part of items that keeps says is enough. It tries to leave out all, then each half, and so on
// down to single items.
func minimise[T any](items []T, keeps func([]T) (bool, error)) ([]T, error) {
	for length := len(items); length > 0; length = min(length/2, len(items)) {
		for start := 0; start < len(items); {
			rest := slices.Concat(items[:start], items[min(start+length, len(items)):])
			enough, err := keeps(rest)
			switch {
			case err != nil:
				return items, err
			case enough:
				items = rest
			default:
				start += length
			}
		}
	}
	return items, nil
}

// compilerFlag matches the flags that only a compiler takes. A command may hold others, of a wrapper such as docker or
// ssh, which it is not safe to leave out.
var compilerFlag = regexp.MustCompile(`^(-O.*|-g.*|-[fmWDI][^{]{2,}|-std=.*|-ansi|-pedantic.*|--param.*)$`)

// ownFlags returns the flags of the compiler's command that may be left out. A word goes wherever it stands, so all
// uses of an option that takes an argument count as one flag.
func (g *goal) ownFlags() (flags []flag) {
	words := g.judge.Toolchain.Named(g.symptom.Compiler).Words()
	for _, f := range splitFlags(words[min(1, len(words)):]) {
		if !compilerFlag.MatchString(f[0]) || !slices.Contains(words, f[0]) {
			continue
		}
		if i := slices.IndexFunc(flags, func(other flag) bool { return other[0] == f[0] }); i >= 0 {
			flags[i] = slices.Concat(flags[i], f[1:])
		} else {
			flags = append(flags, f)
		}
	}
	return flags
}

// dropUnusualFlags tries one call with only the usual ones of the drawn flags. Most bugs need no more, and while
// the text is large each try is costly.
func (s *shrinker) dropUnusualFlags(ctx context.Context) error {
	given := s.goal.symptom.Setup
	usual := given.Plain()
	usual.Options = slices.DeleteFunc(slices.Clone(usual.Options), func(word string) bool { return !toolchain.IsUsualFlag(word) })
	if s.goal.script != "" || given.Part != 0 || len(given.ByReference) > 0 || usual.Equal(given) {
		return nil
	}
	dropped, err := s.trySetup(ctx, usual, false)
	if !dropped && err == nil && given.Recipe != toolchain.OneCall {
		_, err = s.trySetup(ctx, given.Plain(), false)
	}
	return err
}

// shrinkFlags leaves out what the final text's symptom does not need of the recipe, the drawn flags and the command's own
// flags. The result shows the symptom both with and without the last of these.
func (s *shrinker) shrinkFlags(ctx context.Context) error {
	g := s.goal
	if g.script != "" {
		return nil
	}
	shrinkList := func(flags []flag, set func(setup *oracle.Setup, left []flag)) error {
		_, err := minimise(flags, func(fewer []flag) (bool, error) {
			setup := g.symptom.Setup
			set(&setup, fewer)
			return s.trySetup(ctx, setup, true)
		})
		return err
	}
	if setup := g.symptom.Setup; setup.Recipe != toolchain.OneCall {
		if _, err := s.trySetup(ctx, setup.Plain(), true); err != nil {
			return err
		}
	}
	err := shrinkList(splitFlags(g.symptom.SecondOptions), func(setup *oracle.Setup, left []flag) {
		setup.SecondOptions = joinFlags(left)
	})
	if err != nil {
		return err
	}
	err = shrinkList(splitFlags(g.symptom.Options), func(setup *oracle.Setup, left []flag) { setup.Options = joinFlags(left) })
	if err != nil || !g.shrinksCommand {
		return err
	}
	own := g.ownFlags()
	return shrinkList(own, func(setup *oracle.Setup, left []flag) {
		needed := slices.Concat(left...)
		setup.Dropped = slices.DeleteFunc(slices.Concat(own...), func(word string) bool { return slices.Contains(needed, word) })
	})
}

// trySetup moves the shrink to another setup, if the best program shows the symptom there too. A setup under which C
// means something else will do only for a final text that means the same in it.
func (s *shrinker) trySetup(ctx context.Context, setup oracle.Setup, final bool) (bool, error) {
	other, best := *s.goal, *s.best()
	other.symptom.Setup = setup
	shown, err := other.try(ctx, &best)
	s.count()
	if shown == nil {
		return false, err
	}
	if other.judge, err = s.goal.judge.For(ctx, setup); err != nil {
		return false, err
	}
	if other.judge.Model().Profile != s.goal.judge.Model().Profile {
		if !final || !best.defined || !other.meansTheSame(ctx, &best, s.goal.judge) {
			return false, nil
		}
	}
	*s.goal, best.symptom = other, *shown
	if !final {
		s.current.symptom = *shown
	}
	clear(s.failed)
	return true, s.remember(&best)
}

// meansTheSame reports whether p is as valid and defined for the goal's oracle as for another, with the same result.
func (g *goal) meansTheSame(ctx context.Context, p *program, other *oracle.Oracle) bool {
	ours, theirs := g.judge.Examine(ctx, g.file(p), 0), other.Examine(ctx, g.file(p), 0)
	return ours.Unjudged == "" && ours.Unspecified == theirs.Unspecified && ours.NonConforming == theirs.NonConforming &&
		sameResult(ours.Expected, theirs.Expected)
}
