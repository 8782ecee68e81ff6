// Package testscripts is the regression suite: each TOPIC/NAME.txtar drives the real diffcc binary.
//
// Beside testscript's own commands, a script has:
//
//	need TOOL...            skip unless these programs or absolute paths exist; fail instead under CI
//	exits STATUS CMD ARG... like exec, but the command must end with exactly this status
//	natsaccounts            write operator.conf for a NATS server, user.creds that it accepts, and stranger.creds
//
// $TOPIC is the folder that holds the script, and $ROOT the top of the repository.
// DIFFCC_UPDATE=1 rewrites the files that a failing cmp compares with.
package testscripts

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/diffcc/diffcc/compiler/testenv"
)

const (
	toolsDir = "tools" // the programs that scripts share, which are on their PATH
	docsDir  = "docs"  // for TestDocsCommands
)

func TestScripts(t *testing.T) {
	t.Parallel()
	bin := build(t)
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if topic := entry.Name(); entry.IsDir() && topic != toolsDir && topic != docsDir {
			t.Run(topic, func(t *testing.T) {
				t.Parallel()
				testscript.Run(t, params(t, bin, topic, topic))
			})
		}
	}
}

// params describes a run of a topic's scripts, which lie in dir, on the diffcc in bin.
func params(t *testing.T, bin, topic, dir string) testscript.Params {
	root, goCaches := repository(t), goEnv(t, "GOCACHE", "GOMODCACHE")
	return testscript.Params{
		Dir:           dir,
		UpdateScripts: os.Getenv("DIFFCC_UPDATE") != "" && dir == topic,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"need": need, "exits": exits, "natsaccounts": natsAccounts},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+":"+filepath.Join(root, "testscripts", toolsDir)+":"+env.Getenv("PATH"))
			env.Setenv("ROOT", root)
			env.Setenv("TOPIC", filepath.Join(root, "testscripts", topic))
			for _, name := range []string{"DIFFCC_CC", "DIFFCC_REF", "DIFFCC_RUNNER"} { // of exported findings
				env.Setenv(name, os.Getenv(name))
			}
			env.Vars = append(env.Vars, goCaches...)
			env.Values[testKey{}] = env.T()
			return nil
		},
	}
}

func repository(t *testing.T) string {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// build compiles diffcc and returns the folder that holds it.
func build(t *testing.T) string {
	root := repository(t)
	// go test repeats a cached result until a file that the test looked at changes, so look at the sources.
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if path != root && entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "diffcc-out") {
			return fs.SkipDir
		}
		_, err = os.Lstat(path)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	command := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", bin, "./cmd/diffcc")
	command.Dir = root
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("building diffcc: %v\n%s", err, output)
	}
	return bin
}

// goEnv returns settings of the go command as NAME=VALUE, for scripts, which have no home folder.
func goEnv(t *testing.T, names ...string) []string {
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	settings := strings.Split(string(values), "\n")[:len(names)]
	for i, name := range names {
		settings[i] = name + "=" + settings[i]
	}
	return settings
}

type testKey struct{}

func need(script *testscript.TestScript, negated bool, tools []string) {
	if negated || len(tools) == 0 {
		script.Fatalf("usage: need TOOL...")
	}
	testenv.Need(script.Value(testKey{}).(testscript.T), tools...)
}

func exits(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		script.Fatalf("usage: exits STATUS CMD ARG...")
	}
	want, err := strconv.Atoi(args[0])
	script.Check(err)
	got := 0
	err = script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		script.Check(err)
	}
	if got != want {
		script.Fatalf("exit status %d, want %d", got, want)
	}
}
