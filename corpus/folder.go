// Package corpus keeps a campaign's findings on disk.
//
//	DIR/campaign.json                  the format's version, and each run
//	DIR/findings/ID/finding.json       and repro.c, original.c and test.txtar
//
// A finding's folder appears whole, by one rename, and each file in it is replaced whole, so a kill or a full disk
// at any moment leaves a folder that opens. One process writes at a time; readers need no lock. A folder may come
// from anyone: nothing read from it is run, or used as a path.
package corpus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// Format is the version of the folder's layout and of its JSON files.
const Format = 1

const (
	campaignFile = "campaign.json"
	findingsDir  = "findings"
	scratchDir   = ".diffcc-scratch"
	lockFile     = ".diffcc-lock"

	findingFile  = "finding.json"
	reproFile    = "repro.c"
	originalFile = "original.c"
	scriptFile   = "test.txtar"
)

// Folder is a campaign's folder, locked for writing. It is not safe for concurrent use.
type Folder struct {
	*Campaign
	Dir  string
	lock *flock.Flock
}

// Open locks and reads a folder, which it makes if need be.
func Open(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	folder := &Folder{Dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	if locked, err := folder.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%s is in use by another diffcc process: wait for it, or choose another folder and merge them later", dir)
	}
	var err error
	if folder.Campaign, _, err = read(dir); err == nil {
		err = cmp.Or(os.RemoveAll(folder.scratch()), os.Mkdir(folder.scratch(), 0o777), folder.SaveRuns(),
			os.MkdirAll(filepath.Join(dir, findingsDir), 0o777))
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// Close releases the lock.
func (f *Folder) Close() error { return errors.Join(os.RemoveAll(f.scratch()), f.lock.Unlock()) }

func (f *Folder) scratch() string { return filepath.Join(f.Dir, scratchDir) }

// SaveRuns writes Runs.
func (f *Folder) SaveRuns() error {
	return f.write(filepath.Join(f.Dir, campaignFile), indented(f.Campaign))
}

// Save writes a finding, and adds it to Findings if it is not there.
func (f *Folder) Save(finding *Finding) error {
	dir := filepath.Join(f.Dir, finding.Dir())
	if slices.Contains(f.Findings, finding) {
		return f.writeFinding(dir, finding)
	}
	draft := filepath.Join(f.scratch(), finding.ID)
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return err
	}
	if err := f.writeFinding(draft, finding); err != nil {
		return err
	}
	if err := os.Rename(draft, dir); err != nil {
		return err
	}
	f.Findings = append(f.Findings, finding)
	return nil
}

func (f *Folder) writeFinding(dir string, finding *Finding) error {
	if finding.Options == nil {
		finding.Options = []string{}
	}
	for _, file := range []struct {
		name string
		data []byte
	}{{originalFile, finding.Original}, {reproFile, finding.Repro}, {scriptFile, finding.Script()}, {findingFile, indented(finding)}} {
		if err := f.write(filepath.Join(dir, file.name), file.data); err != nil {
			return err
		}
	}
	return nil
}

// Remove deletes a finding.
func (f *Folder) Remove(finding *Finding) error {
	grave := filepath.Join(f.scratch(), finding.ID)
	if err := os.Rename(filepath.Join(f.Dir, finding.Dir()), grave); err != nil {
		return err
	}
	f.Findings = slices.DeleteFunc(f.Findings, func(other *Finding) bool { return other == finding })
	return os.RemoveAll(grave)
}

func (f *Folder) write(path string, data []byte) error {
	if old, err := readRegular(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(f.scratch()))
}

func indented[T Campaign | Finding](value *T) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		panic(err) // both types always encode
	}
	return text.Bytes()
}
