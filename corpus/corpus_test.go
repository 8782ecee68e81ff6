package corpus

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/diffcc/diffcc/oracle"
)

// crash returns a finding whose bug is told by its signature, and whose program is as long as its first seed is large.
func crash(signature string, seeds ...uint64) *Finding {
	symptom := oracle.Symptom{Kind: oracle.Crash, Setup: oracle.Setup{Compiler: "cc -O2"}, Signature: signature}
	finding := NewFinding(symptom, []byte(strings.Repeat(";", int(seeds[0]))+"\n"))
	finding.Shrunk, finding.Tokens, finding.Seeds, finding.Target = true, int(seeds[0]), seeds, "amd64"
	return finding
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func folderOf(t *testing.T, findings ...*Finding) string {
	folder := must(Open(t.TempDir()))
	folder.Runs = []*Run{{ID: folder.Dir, Progress: Progress{Programs: 10}}}
	for _, finding := range findings {
		check(folder.Save(finding))
	}
	check(folder.SaveRuns())
	check(folder.Close())
	return folder.Dir
}

func contents(dir string) map[string]string {
	files := make(map[string]string)
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(must(os.ReadFile(path)))
		}
		return err
	}))
	return files
}

func merge(into string, dirs ...string) {
	folder := must(Open(into))
	for _, dir := range dirs {
		check(folder.Merge(must(Read(dir))))
	}
	check(folder.Close())
}

func TestMerge(t *testing.T) {
	first := crash("in fold", 30, 33)
	into := folderOf(t, first)
	others := []string{folderOf(t, crash("in fold", 20, 33), crash("in expand", 5)), folderOf(t, crash("in expand", 7))}
	merge(into, others...)

	merged := must(Read(into))
	var got []string
	for _, f := range merged.Findings {
		got = append(got, fmt.Sprint(f.Signature, f.Seeds, len(f.Repro)))
	}
	if diff := cmp.Diff([]string{"in fold[20 30 33] 21", "in expand[5 7] 6"}, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
	if merged.Findings[0].ID != first.ID || merged.Total().Programs != 30 {
		t.Errorf("the id %s became %s; %d programs", first.ID, merged.Findings[0].ID, merged.Total().Programs)
	}

	before := contents(into)
	merge(into, others[1], others[0], into)
	if diff := cmp.Diff(before, contents(into)); diff != "" {
		t.Errorf("merging again changed the folder:\n%s", diff)
	}
}

func TestMergedStatus(t *testing.T) {
	for _, test := range []struct {
		kept, later Status
		sameID      bool
		want        Status
	}{
		{New, Known, true, Known},
		{Known, Fixed, true, Fixed},
		{Known, New, false, Known},
		{Fixed, New, false, Regressed},
	} {
		kept, later := crash("in fold", 3), crash("in fold", 4)
		if test.sameID {
			later.ID = kept.ID
		}
		kept.Status, later.Status, later.Checked = test.kept, test.later, kept.Checked.Add(time.Hour)
		into := folderOf(t, kept)
		merge(into, folderOf(t, later))
		if got := must(Read(into)).Findings[0].Status; got != test.want {
			t.Errorf("%+v: %s", test, got)
		}
	}
}

func TestSecondWriterIsRefused(t *testing.T) {
	folder := must(Open(t.TempDir()))
	if _, err := Open(folder.Dir); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("error %v", err)
	}
	check(folder.Close())
	check(must(Open(folder.Dir)).Close())
}

func TestUntrustedFolders(t *testing.T) {
	replace := func(name, old, with string) func(string) {
		return func(dir string) {
			path := filepath.Join(dir, name)
			check(os.WriteFile(path, []byte(strings.Replace(string(must(os.ReadFile(path))), old, with, 1)), 0o666))
		}
	}
	for want, spoil := range map[string]func(findingDir string){
		"format version 2":      replace(findingFile, `"format": 1`, `"format": 2, "kind": {}`),
		"format version 7":      replace("../../"+campaignFile, `"format": 1`, `"format": 7`),
		"is not a finding's id": replace(findingFile, `"id": "`, `"id": "../../`),
		"is damaged":            replace(findingFile, "{", ""),
		"is not a plain file": func(dir string) {
			check(os.Remove(filepath.Join(dir, reproFile)))
			check(os.Symlink(originalFile, filepath.Join(dir, reproFile)))
		},
	} {
		finding := crash("in fold", 1)
		dir := folderOf(t, finding)
		spoil(filepath.Join(dir, finding.Dir()))
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestScriptHoldsNoCommandOfTheFinding(t *testing.T) {
	finding := crash("x\nexec touch signature", 1)
	finding.Compiler, finding.Target = "builtin\nexec touch compiler", "amd64 --cc=target"
	finding.Repro = []byte("/*\n-- other.txt --\n*/")
	script := txtar.Parse(finding.Script())
	var commands []string
	for line := range strings.Lines(string(script.Comment)) {
		if line[0] != '#' && line != "\n" {
			commands = append(commands, line)
		}
	}
	want := []string{"unquote repro.c\n", "exec diffcc check --ref=$DIFFCC_REF --runner=$DIFFCC_RUNNER --cc=$DIFFCC_CC repro.c\n"}
	if diff := cmp.Diff(want, commands); diff != "" || len(script.Files) != 1 {
		t.Fatalf("%d files, commands (-want +got):\n%s", len(script.Files), diff)
	}
	if got := string(must(txtar.Unquote(script.Files[0].Data))); got != string(finding.Repro)+"\n" {
		t.Errorf("the program is %q", got)
	}
}

func TestTimelineStaysShort(t *testing.T) {
	var run Run
	for ; run.Seconds < 1e6; run.Seconds += 2 {
		run.Mark()
	}
	if count := len(run.Timeline); count < 32 || count > 128 {
		t.Errorf("%d marks", count)
	}
}

// The sample was written by the first version of the format. Never write it again: add another for a new format.
func TestFormat1StillOpens(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS("testdata/format1")))
	folder := must(Open(dir))
	defer func() { check(folder.Close()) }()
	var got []string
	for _, f := range folder.Findings {
		got = append(got, fmt.Sprintln(f.ID, f.Kind, f.Status, f.Compiler, len(f.Seeds), f.Actual.Output != "", len(f.Repro) > 0))
	}
	slices.Sort(got)
	want := []string{"rejects-valid-011bc57695 rejects-valid new tcc 1 false true\n", "wrong-code-b404039fd0 wrong-code new tcc 1 true true\n"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
	if next, _ := folder.NextSeed(); next != 10 || folder.Total().Programs != 9 {
		t.Errorf("next seed %d, %d programs", next, folder.Total().Programs)
	}
}

func TestReconsiderUnitesOnlyOnStrongEvidence(t *testing.T) {
	wrong := func(seed uint64, suspect string, weight float64) *Finding {
		finding := crash("output", seed)
		finding.Kind = oracle.WrongCode
		finding.Traits, finding.Suspect, finding.Weight = []string{suspect}, suspect, weight
		return finding
	}
	kept, twin, other, unsure := wrong(1, "asm cmovg", 50), wrong(2, "asm cmovg", 50), wrong(3, "asm sarl", 50), wrong(4, "asm cmovg", 5)
	folder := must(Open(t.TempDir()))
	for _, finding := range []*Finding{kept, twin, other, unsure} {
		check(folder.Save(finding))
	}
	for finding, want := range map[*Finding]*Finding{twin: kept, other: nil, unsure: nil} {
		if got := must(folder.Reconsider(finding)); got != want {
			t.Errorf("the finding of seed %d joined %v", finding.Seeds[0], got)
		}
	}
	check(folder.Close())
	stored := must(Read(folder.Dir))
	if united := stored.Find(twin.ID); len(stored.Findings) != 3 || united.ID != kept.ID || !slices.Equal(united.Seeds, []uint64{1, 2}) {
		t.Errorf("%d findings are stored, and the twin's id leads to %+v", len(stored.Findings), united)
	}
}
