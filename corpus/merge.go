package corpus

import (
	"cmp"
	"slices"
)

// Merge unites campaigns with the folder's, and groups their findings again. The folder's findings keep their
// ids. Merging a campaign twice changes nothing.
func (f *Folder) Merge(campaigns ...*Campaign) error {
	var arrivals []*Finding
	for _, campaign := range campaigns {
		arrivals = append(arrivals, campaign.Findings...)
		for _, run := range campaign.Runs {
			f.mergeRun(run)
		}
	}
	slices.SortStableFunc(arrivals, byAge)
	for _, arrival := range arrivals {
		if _, err := f.Add(arrival); err != nil {
			return err
		}
	}
	slices.SortFunc(f.Runs, func(a, b *Run) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	return f.SaveRuns()
}

func (f *Folder) mergeRun(run *Run) {
	switch at := slices.IndexFunc(f.Runs, func(known *Run) bool { return known.ID == run.ID }); {
	case at < 0:
		f.Runs = append(f.Runs, run)
	case run.Seconds > f.Runs[at].Seconds:
		f.Runs[at] = run
	}
}

// Add saves a finding from elsewhere, or folds it into the folder's finding of the same bug. It returns the one
// that the folder holds.
func (f *Folder) Add(arrival *Finding) (*Finding, error) {
	kept := f.Find(arrival.ID)
	if kept == nil {
		at := slices.IndexFunc(f.Findings, arrival.SameBug)
		if at < 0 {
			return arrival, f.Save(arrival)
		}
		kept = f.Findings[at]
	}
	return kept, f.fold(arrival, kept)
}

// Reconsider folds a finding of the folder into another, if the evidence that has come since they were
// found shows beyond chance that they are one bug. It returns that other, or nil.
func (f *Folder) Reconsider(finding *Finding) (*Finding, error) {
	at := slices.IndexFunc(f.Findings, func(other *Finding) bool {
		return other != finding && other.Failing() && other.Founded() && finding.Founded() && finding.SameBug(other)
	})
	if at < 0 {
		return nil, nil
	}
	kept := f.Findings[at]
	if err := f.fold(finding, kept); err != nil {
		return nil, err
	}
	return kept, f.Remove(finding)
}

func (f *Folder) fold(arrival, kept *Finding) error {
	status := kept.statusWith(arrival)
	kept.Absorb(arrival)
	kept.Status = status
	if arrival.Checked.After(kept.Checked) {
		kept.Checked = arrival.Checked
	}
	kept.Aliases = slices.DeleteFunc(union(kept.Aliases, append(arrival.Aliases, arrival.ID)), func(id string) bool { return id == kept.ID })
	return f.Save(kept)
}

// statusWith returns the status of f once it has heard another folder's word on the same bug.
func (f *Finding) statusWith(other *Finding) Status {
	switch {
	case !other.Checked.After(f.Checked):
		return f.Status
	case f.ID == other.ID || !other.Failing():
		return other.Status
	case !f.Failing():
		return Regressed
	}
	return f.Status // new in a folder that did not know it, but not new here
}
