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
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/diffcc/diffcc/oracle"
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

// Run is one process's share of a campaign.
type Run struct {
	ID      string    `json:"id"`
	Version string    `json:"version"` // of diffcc
	Started time.Time `json:"started"`
	Seed    uint64    `json:"seed"`      // of program 0
	Next    uint64    `json:"next_seed"` // the first that it left unused
	Shard   string    `json:"shard,omitempty"`
	Progress
	Timeline []Progress `json:"timeline"` // thinned as it grows
}

// Progress is how far a run had come at one moment.
type Progress struct {
	Seconds     float64 `json:"seconds"`
	Programs    int64   `json:"programs"`
	SourceBytes int64   `json:"source_bytes"`
	Discarded   int64   `json:"discarded"` // attempts that gave no program to judge
}

// Mark adds the present progress to the timeline, which stays short however long the run.
func (r *Run) Mark() {
	const most = 128
	if count := len(r.Timeline); count > 0 && r.Seconds-r.Timeline[count-1].Seconds < r.Seconds/most {
		return
	}
	if r.Timeline = append(r.Timeline, r.Progress); len(r.Timeline) > most {
		for i := range most/2 + 1 {
			r.Timeline[i] = r.Timeline[2*i]
		}
		r.Timeline = r.Timeline[:most/2+1]
	}
}

// Campaign is the contents of a folder.
type Campaign struct {
	Format   int        `json:"format"`
	Runs     []*Run     `json:"runs"`
	Findings []*Finding `json:"-"` // oldest first
}

// Total adds up all runs.
func (c *Campaign) Total() Progress {
	var total Progress
	for _, run := range c.Runs {
		total.Seconds += run.Seconds
		total.Programs += run.Programs
		total.SourceBytes += run.SourceBytes
		total.Discarded += run.Discarded
	}
	return total
}

// Find returns the finding that has an id, or had it before a merge; nil if none does.
func (c *Campaign) Find(id string) *Finding {
	if at := slices.IndexFunc(c.Findings, func(f *Finding) bool { return f.answersTo(id) }); at >= 0 {
		return c.Findings[at]
	}
	return nil
}

// Begin adds a run. Old runs keep only their totals, so that the file stays small over the years.
func (c *Campaign) Begin(run *Run) {
	const detailed = 32
	c.Runs = append(c.Runs, run)
	for _, old := range c.Runs[:max(len(c.Runs)-detailed, 0)] {
		old.Timeline = nil
	}
}

// NextSeed returns a seed from which on none has been used, if any run has been.
func (c *Campaign) NextSeed() (seed uint64, resumed bool) {
	for _, run := range c.Runs {
		seed = max(seed, run.Next)
	}
	return seed, len(c.Runs) > 0
}

// Read reads a campaign's folder, or the folder of one finding.
func Read(dir string) (*Campaign, error) {
	if _, err := os.Stat(filepath.Join(dir, findingFile)); err == nil {
		finding, err := readFinding(dir)
		return &Campaign{Format: Format, Findings: []*Finding{finding}}, err
	}
	campaign, found, err := read(dir)
	if err == nil && !found {
		err = fmt.Errorf("%s is not the output folder of a campaign: it has no %s", dir, campaignFile)
	}
	return campaign, err
}

func read(dir string) (campaign *Campaign, found bool, err error) {
	campaign = &Campaign{Format: Format}
	err = readJSON(filepath.Join(dir, campaignFile), campaign)
	if found = err == nil; !found && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, err
	}
	campaign.Runs = slices.DeleteFunc(campaign.Runs, func(run *Run) bool { return run == nil })
	entries, err := os.ReadDir(filepath.Join(dir, findingsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, err
	}
	found = found || err == nil
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		path := filepath.Join(dir, findingsDir, entry.Name())
		finding, err := readFinding(path)
		if err != nil {
			if _, gone := os.Stat(path); gone != nil { // a running campaign has folded it into another
				continue
			}
			return nil, false, err
		}
		if finding.ID != entry.Name() {
			return nil, false, fmt.Errorf("%s holds the finding %s: give the folder that name", path, finding.ID)
		}
		campaign.Findings = append(campaign.Findings, finding)
	}
	slices.SortFunc(campaign.Findings, byAge)
	return campaign, found, nil
}

func byAge(a, b *Finding) int { return cmp.Or(a.Found.Compare(b.Found), cmp.Compare(a.ID, b.ID)) }

var validID = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,63}$`)

func readFinding(dir string) (*Finding, error) {
	finding := new(Finding)
	path := filepath.Join(dir, findingFile)
	err := readJSON(path, finding)
	if err == nil {
		finding.Repro, err = readRegular(filepath.Join(dir, reproFile))
	}
	if err == nil {
		finding.Original, err = readRegular(filepath.Join(dir, originalFile))
	}
	if err != nil {
		return nil, err
	}
	if err := finding.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return finding, nil
}

// Validate checks a finding that comes from outside, and puts its seeds in order.
func (f *Finding) Validate() error {
	switch {
	case !validID.MatchString(f.ID):
		return fmt.Errorf("%q is not a finding's id", f.ID)
	case !slices.Contains([]Status{New, Known, Fixed, Regressed}, f.Status):
		return fmt.Errorf("%q is not a status", f.Status)
	case !slices.Contains(oracle.Kinds(), f.Kind):
		return fmt.Errorf("%q is not a kind of finding", f.Kind)
	case f.Part < 0 || f.Part > 2:
		return fmt.Errorf("a program has no part %d", f.Part)
	}
	f.Seeds = union(f.Seeds, nil)
	return nil
}

// readRegular refuses links, which could pull any file of this machine into a report, and devices.
func readRegular(path string) ([]byte, error) {
	const largest = 256 << 20
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > largest {
		return nil, fmt.Errorf("%s is not a plain file of at most %d MB", path, largest>>20)
	}
	return os.ReadFile(path)
}

func readJSON[T Campaign | Finding](path string, into *T) error {
	data, err := readRegular(path)
	if err != nil {
		return err
	}
	// The version comes first: a newer format may have changed the type of any other field.
	var header struct{ Format int }
	if err = json.Unmarshal(data, &header); err == nil && header.Format > Format {
		return fmt.Errorf("%s has format version %d, and this diffcc reads only up to version %d: install a newer diffcc", path, header.Format, Format)
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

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
