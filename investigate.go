package diffcc

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/diffcc/diffcc/corpus"
	"github.com/diffcc/diffcc/corpus/shrink"
	"github.com/diffcc/diffcc/corpus/triage"
	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle"
)

// shrinkTime bounds a campaign's work on one finding.
const shrinkTime = 5 * time.Minute

// inquiry is the investigation of one symptom of one program. It ends as a hit on a known finding as early as it
// can; only what is not recognised is confirmed, stored and shrunk.
type inquiry struct {
	*docket
	suspect suspect
	symptom Symptom
	class   *class
}

func (d *docket) investigate(ctx context.Context, suspect suspect) error {
	symptoms := suspect.Symptoms
	tools := d.judge.Toolchain
	if slices.ContainsFunc(symptoms, func(s Symptom) bool { return !slices.Contains(tools.Compilers, tools.Named(s.Compiler)) }) {
		// The reference is among them, so it is not yet clear who is to be charged.
		setups := drawSetups(d.judge, suspect.Program, suspect.Origin.Seed)
		verdict, err := d.judge.JudgeWith(ctx, d.judge.Examine(ctx, suspect.Program, 0), setups)
		if err != nil {
			return err
		}
		d.noteOnce(suspect.Origin.Seed, append(verdict.Notes, verdict.Unjudged)...)
		symptoms = verdict.Symptoms
	}
	for i, symptom := range symptoms {
		if slices.ContainsFunc(symptoms[:i], func(earlier Symptom) bool {
			return className(earlier) == className(symptom) && earlier.Actual == symptom.Actual
		}) {
			continue
		}
		q := &inquiry{d, suspect, symptom, d.classOf(symptom)}
		pursue := q.pursueFailure
		if symptom.Ran() {
			pursue = q.pursueWrongCode
		}
		if err := pursue(ctx); err != nil {
			return err
		}
	}
	return nil
}

func className(symptom Symptom) string {
	signature := symptom.Signature
	if symptom.Ran() {
		signature = "" // one miscompilation prints wrongly here and dies there
	}
	return fmt.Sprint(symptom.Kind, "\x00", corpus.Tool(symptom.Compiler), "\x00", signature, symptom.Part != 0)
}

func (d *docket) classOf(symptom Symptom) *class {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	name := className(symptom)
	if d.classes[name] == nil {
		d.classes[name] = &class{audited: make(map[*Finding]int)}
	}
	return d.classes[name]
}

// rivals returns the shrunk findings that a symptom might be a hit of.
func (d *docket) rivals(symptom Symptom) []*Finding {
	return slices.DeleteFunc(slices.Clone(d.folder.Findings), func(f *Finding) bool {
		return !f.Shrunk || !f.Rivals(symptom, d.judge.Target())
	})
}

// recognise counts a hit on the first failing rival that fits, and reports whether there was one.
func (q *inquiry) recognise(fits func(*Finding) bool) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for _, rival := range q.rivals(q.symptom) {
		if rival.Failing() && q.checked[rival.ID] && fits(rival) {
			q.hit(rival, q.suspect.Origin.Seed)
			return true
		}
	}
	return false
}

// inTurn waits until nothing else of the class is being shrunk, and shrinks unless that made it recognisable.
func (q *inquiry) inTurn(recognised func() bool, shrink func() error) error {
	if recognised() {
		return nil
	}
	q.class.turn.Lock()
	defer q.class.turn.Unlock()
	if recognised() {
		return nil
	}
	return shrink()
}

// pursueFailure deals with a crash, timeout or rejection, which its signature identifies.
func (q *inquiry) pursueFailure(ctx context.Context) error {
	return q.inTurn(
		func() bool { return q.recognise(func(f *Finding) bool { return f.Signature == q.symptom.Signature }) },
		func() error { return q.open(ctx, q.suspect.Program.Text) })
}

// holdsSuspect returns the test for findings whose well-founded suspect is among traits.
func holdsSuspect(traits triage.Traits) func(*Finding) bool {
	return func(f *Finding) bool { return f.Founded() && traits.Has(f.Suspect) }
}

// pursueWrongCode accounts for each unit that printed a wrong line. If the output does not tell which those are,
// it has the shrinker's first cuts find one.
func (q *inquiry) pursueWrongCode(ctx context.Context) error {
	if q.sameProvenCause(ctx) {
		return nil
	}
	var units []triage.Unit
	if program := q.read(ctx, q.symptom, q.suspect.Program); program != nil {
		units = program.Units(q.symptom.Expected.Output)
	}
	printed := slices.Collect(strings.Lines(q.symptom.Actual.Output))
	var failing []int
	q.learn(func(spectrum *triage.Spectrum) {
		told := len(printed) == len(units) && q.symptom.Signature == "output"
		for i, unit := range units {
			failed := told && printed[i] != unit.Line
			if spectrum.Add(unit.Traits, failed); failed {
				failing = append(failing, i)
			}
		}
	})
	if len(failing) == 0 {
		return q.pursueCut(ctx)
	}
	slices.SortStableFunc(failing, func(a, b int) int { return len(units[a].Traits) - len(units[b].Traits) })
	for rank, i := range failing {
		audit := rank == 0 && q.auditDue(holdsSuspect(units[i].Traits))
		recognised := func() bool { return !audit && (q.recognise(holdsSuspect(units[i].Traits)) || rank > 0 && q.wasteful()) }
		err := q.inTurn(recognised, func() error {
			text := triage.Isolate(q.suspect.Program.Text, units, i)
			switch alone, err := q.shows(ctx, text); {
			case alone:
				return q.open(ctx, text)
			case err != nil || rank > 0:
				return err
			}
			return q.open(ctx, q.suspect.Program.Text)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// auditDue reports whether a hit is to be shrunk although it fits a finding. That is done ever more seldom, in case
// the finding's suspect is only a bystander in its program, and the true cause of another bug.
func (q *inquiry) auditDue(fits func(*Finding) bool) bool {
	if q.wasteful() {
		return false
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for _, rival := range q.rivals(q.symptom) {
		if hits := len(rival.Seeds); fits(rival) && hits >= 8*max(q.class.audited[rival], 1) {
			q.class.audited[rival] = hits
			return true
		}
	}
	return false
}

// wasteful reports whether more shrinks of what may well be known would eat the campaign.
func (q *inquiry) wasteful() bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.ending() || q.class.spent > time.Since(q.run.Started)/4
}

// sameProvenCause recognises a bug of the built-in compiler by the pass that goes wrong, once shrinking is wasteful.
func (q *inquiry) sameProvenCause(ctx context.Context) bool {
	if !q.judge.Toolchain.Named(q.symptom.Compiler).IsBuiltin() || !q.wasteful() {
		return false
	}
	blame, err := q.judge.Blame(ctx, q.symptom, q.suspect.Program)
	return err == nil && q.recognise(func(f *Finding) bool { return f.Proven && f.Cause == blame.Cause() })
}

func (q *inquiry) pursueCut(ctx context.Context) error {
	text := q.suspect.Program.Text
	var traits triage.Traits
	if q.hasRivals() {
		cut, err := shrink.Shrink(ctx, q.judge, q.suspect.Program, q.symptom, q.shrinkOptions(shrink.Options{Quick: true}))
		if err != nil {
			return err
		}
		if program := q.read(ctx, cut.Symptom, q.suspect.Program.With(cut.Text)); program != nil {
			traits = program.Traits()
			q.learn(func(spectrum *triage.Spectrum) { spectrum.Add(traits, true) })
		}
		if holds, err := q.shows(ctx, cut.Text); err == nil && holds {
			text = cut.Text
		}
	}
	return q.inTurn(func() bool { return q.recognise(holdsSuspect(traits)) }, func() error { return q.open(ctx, text) })
}

func (q *inquiry) hasRivals() bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return len(q.rivals(q.symptom)) > 0
}

// shows reports whether a part of the program still fails.
func (q *inquiry) shows(ctx context.Context, text []byte) (bool, error) {
	examination := q.judge.Examine(ctx, q.suspect.Program.With(text), 0)
	if examination.Unjudged != "" {
		return false, nil
	}
	loose := q.symptom
	loose.Signature = ""
	shown, err := q.judge.Try(ctx, loose, examination.Program, examination.Expected)
	return shown != nil, err
}

// learn adds to the class's spectrum, and reconsiders the suspects.
func (q *inquiry) learn(add func(*triage.Spectrum)) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	add(&q.class.spectrum)
	if q.class.spectrum.HasGrown() {
		q.class.spectrum.Accuse(fingerprints(q.rivals(q.symptom)))
	}
}

func fingerprints(findings []*Finding) []*triage.Fingerprint {
	prints := make([]*triage.Fingerprint, len(findings))
	for i, finding := range findings {
		prints[i] = &finding.Fingerprint
	}
	return prints
}

func (d *docket) read(ctx context.Context, symptom Symptom, program Program) *triage.Program {
	unit := program.Analyze(d.judge.Model())
	if unit.Diagnostics.Fatal() {
		return nil
	}
	var assembly []byte
	if symptom.Kind == oracle.WrongCode && symptom.Part == 0 {
		assembly = d.judge.Assembly(ctx, symptom.Setup, program)
	}
	return triage.Read(unit, assembly)
}

// open confirms the symptom on text, which is the program or a part of it, stores a finding, and shrinks it.
func (q *inquiry) open(ctx context.Context, text []byte) error {
	program := q.suspect.Program.With(text)
	verdict, err := q.judge.JudgeWith(ctx, q.judge.Examine(ctx, program, 0), []oracle.Setup{q.symptom.Setup})
	q.noteOnce(q.suspect.Origin.Seed, append(verdict.Notes, verdict.Unjudged)...)
	if len(verdict.Symptoms) == 0 {
		return err
	}
	symptom := verdict.Symptoms[0]
	finding := corpus.NewFinding(symptom, text)
	finding.Original, finding.Generator, finding.Tokens = q.suspect.Program.Text, q.suspect.Origin, shrink.Tokens(text)
	finding.Version, finding.Target, finding.Flags = q.version(ctx, symptom.Compiler), q.judge.Target(), q.judge.Flags(symptom)
	finding.Hit(q.suspect.Origin.Seed)

	stored := false
	err = q.locked(func() error {
		// The same program gives the same id, if an earlier run has met it.
		for known := q.folder.Find(finding.ID); known != nil; known = q.folder.Find(finding.ID) {
			if known.Failing() {
				q.hit(known, q.suspect.Origin.Seed)
				return nil
			}
			finding.ID += "x"
		}
		if stored = !q.full(); !stored {
			return nil
		}
		return q.save(finding)
	})
	if err != nil || !stored {
		return err
	}
	began := time.Now()
	isNew, err := q.finish(ctx, finding, program, symptom)
	if !isNew {
		q.mutex.Lock()
		defer q.mutex.Unlock()
		q.class.spent += time.Since(began)
	}
	return err
}

func (d *docket) shrinkOptions(options shrink.Options) shrink.Options {
	options.Jobs, options.Avoid = d.jobs, gen.AllFeatures&^d.features
	return options
}

// finish shrinks and blames a stored finding. Then it reports it, or folds it into one that has the same cause.
func (d *docket) finish(ctx context.Context, finding *Finding, program Program, symptom Symptom) (isNew bool, err error) {
	d.addShrinking(1)
	defer d.addShrinking(-1)
	limited, cancel := context.WithTimeout(ctx, shrinkTime)
	defer cancel()
	saved := time.Now()
	keep := func(best shrink.Result) error { // a kill loses no more than a few seconds of a long shrink
		if time.Since(saved) < saveEvery {
			return nil
		}
		saved = time.Now()
		return d.locked(func() error {
			finding.Repro, finding.Symptom, finding.Tokens = best.Text, best.Symptom, best.Tokens
			return d.save(finding)
		})
	}
	small, err := shrink.Shrink(limited, d.judge, program, symptom, d.shrinkOptions(shrink.Options{OnBest: keep}))
	if err != nil {
		return false, err
	}
	program.Text = small.Text
	blame, err := d.judge.Blame(ctx, small.Symptom, program)
	if err != nil {
		return false, err
	}
	if blame.Value == "" || strings.Contains(blame.Value, " ") { // the shrunk program may have lost the names
		blame.Value = cmp.Or(symptom.FirstWrong(), blame.Value)
	}
	fingerprint := triage.Fingerprint{Cause: blame.Cause(), Proven: blame.Proven}
	if symptom.Ran() {
		if read := d.read(ctx, small.Symptom, program); read != nil {
			fingerprint.Traits = read.Traits()
		}
	}
	spectrum := &d.classOf(symptom).spectrum

	d.mutex.Lock()
	defer d.mutex.Unlock()
	rivals := d.rivals(small.Symptom)
	finding.Repro, finding.Symptom, finding.Tokens = small.Text, small.Symptom, small.Tokens
	finding.Shrunk, finding.Blame, finding.Fingerprint = true, blame.String(), fingerprint
	spectrum.Accuse(fingerprints(append(rivals, finding)))
	at := slices.IndexFunc(rivals, finding.SameBug)
	if at < 0 && d.full() {
		return true, d.folder.Remove(finding)
	}
	if at < 0 {
		d.settle(finding, corpus.New)
		if err := d.save(finding); err != nil {
			return true, err
		}
		d.report(finding)
		return true, nil
	}
	known := rivals[at]
	known.Absorb(finding)
	d.checked[known.ID] = true
	d.stillFails(known)
	if err := d.save(known); err != nil {
		return false, err
	}
	return false, d.folder.Remove(finding)
}

func (d *docket) addShrinking(count int) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.shrinking += count
}
