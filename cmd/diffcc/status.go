package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/diffcc/diffcc/corpus/report"
)

// statusLine shows progress on standard error: one live line on a terminal, and now and then a plain line elsewhere.
type statusLine struct {
	live    *progressbar.ProgressBar
	printed time.Time
}

func newStatusLine() *statusLine {
	line := &statusLine{printed: time.Now()}
	if isTerminal(os.Stderr) {
		line.live = progressbar.NewOptions(-1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSpinnerType(14),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetElapsedTime(false))
	}
	return line
}

func (s *statusLine) show(text string) {
	const plainEvery = 10 * time.Second
	if s.live != nil {
		s.live.Describe(text)
	} else if time.Since(s.printed) >= plainEvery {
		s.printed = time.Now()
		fmt.Fprintln(os.Stderr, text)
	}
}

// clear makes room for other output, until the next show.
func (s *statusLine) clear() {
	if s.live != nil {
		_ = s.live.Clear()
	}
}

func (s *statusLine) note(text string) {
	s.clear()
	fmt.Fprintln(os.Stderr, report.Printable(text))
}
