package corpus

import (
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

	"github.com/diffcc/diffcc/oracle"
)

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
	if slices.ContainsFunc(campaign.Runs, (*Run).absurd) {
		return nil, false, fmt.Errorf("%s is damaged: a run has an impossible time", filepath.Join(dir, campaignFile))
	}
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

// writable reports whether a time can be saved again. JSON is read more leniently than it is written.
func writable(moment time.Time) bool {
	_, err := moment.MarshalJSON()
	return err == nil
}

func (r *Run) absurd() bool {
	const century = 100 * 365 * 24 * time.Hour
	return !writable(r.Started) || r.Seconds < 0 || r.Seconds > century.Seconds()
}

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
	case !writable(f.Found) || !writable(f.Checked):
		return errors.New("a finding has an impossible time")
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
