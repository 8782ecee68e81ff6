package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

func TestRelativePathsAreAnchored(t *testing.T) {
	here := t.TempDir()
	t.Chdir(here)
	for _, path := range []string{"my cc", "wrap.py", "include/a.h", "build/a.o"} {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	got, err := splitCommand(`'./my cc' wrap.py build -Iinclude -I include -Bbuild/ --spec=wrap.py -DX=build absent {src}`)
	want := strings.Split(strings.ReplaceAll("~/my cc|~/wrap.py|build|-I~/include|-I|~/include|-B~/build/|--spec=~/wrap.py|-DX=build|absent|{src}", "~", here), "|")
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, words (-want +got):\n%s", err, diff)
	}
}

func TestJoinedWordsSplitBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringMatching("[a-c '\"\\\\$;|&<>(){}`*#=\n-]{1,6}")).Draw(t, "words")
		got, err := SplitWords(JoinWords(words...))
		if diff := cmp.Diff(words, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("error %v, words (-want +got):\n%s", err, diff)
		}
	})
}
