package campaign

import (
	"fmt"
	"slices"
)

// Technique is a source of variety that a campaign can be run without, to see what it yields.
type Technique string

// The techniques.
const (
	DrawnFlags     Technique = "flags" // and with them the builds in several calls
	ClosedUnits    Technique = "closed"
	SeveralObjects Technique = "objects"
	Feedback       Technique = "feedback"
)

// Techniques lists every technique.
func Techniques() []Technique { return []Technique{DrawnFlags, ClosedUnits, SeveralObjects, Feedback} }

func (c Campaign) uses(technique Technique) bool { return !slices.Contains(c.LeaveOut, technique) }

func (c Campaign) checkTechniques() error {
	for _, technique := range c.LeaveOut {
		if !slices.Contains(Techniques(), technique) {
			return fmt.Errorf("cannot leave out %q: the techniques are %q", technique, Techniques())
		}
	}
	return nil
}
