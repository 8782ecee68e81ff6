package main

import (
	"os"
	"regexp"
	"strings"

	"golang.org/x/term"
)

// style is the parameter of a terminal's "select graphic rendition".
type style string

const (
	bold   style = "1"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	cyan   style = "1;36"
)

// highlight gives a style to the group of a pattern, in each line that matches.
type highlight struct {
	pattern string
	style   style
}

// scheme colours one kind of text after it has been laid out, so that colour changes nothing else. The first
// highlight that matches a line holds.
type scheme []highlight

func diagnosticColours() scheme {
	return scheme{
		{`^ *\d* \| \s*(\^)$`, green},
		{`^ *\d+ \| ()`, bold}, // quoted source may say anything
		{`(?:^|: )(error:|undefined behaviour:)`, red},
		{`(?:^|: )(warning:)`, yellow},
		{`: (note:)`, cyan},
	}
}

// verdictColours serves findings, and the lines that list or judge them.
func verdictColours() scheme {
	return scheme{
		{`^(=== .*)`, bold},
		{`^(- \t.*)`, red},
		{`^(\+ \t.*)`, green},
		{`^(blame:|repeat:)`, cyan},
		{`^\S+(?:: |  +)(new|regressed|still fails)\b`, red},
		{`^\S+(?:: |  +)(known|not checked)\b`, yellow},
		{`^\S+(?:: |  +)(fixed)\b`, green},
		{`^(?:\S.*?: )?(wrong-code|crash|timeout|rejects-valid|oracles-disagree) in `, red},
		{`^\S.*: (ok)$`, green},
		{`^\S.*: (cannot be judged)$`, yellow},
	}
}

func toolColours() scheme {
	return scheme{{`^\S+ +\S+ +(ok)\b`, green}, {`^\S+ +\S+ +(broken)\b`, red}, {`^\S+ +\S+ +(\S+)`, yellow}}
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColour(file *os.File) bool { return os.Getenv("NO_COLOR") == "" && isTerminal(file) }

// print writes text, in colour if the file is a terminal that wants it.
func (s scheme) print(file *os.File, text string) error {
	if text != "" && wantsColour(file) {
		text = s.apply(text)
	}
	_, err := file.WriteString(text)
	return err
}

// warn is print to standard error, whose failure there is nowhere to report.
func (s scheme) warn(text string) { _ = s.print(os.Stderr, text) }

func (s scheme) apply(text string) string {
	patterns := make([]*regexp.Regexp, len(s))
	for i, highlight := range s {
		patterns[i] = regexp.MustCompile(highlight.pattern)
	}
	lines := strings.Split(text, "\n")
	for number, line := range lines {
		for i, pattern := range patterns {
			at := pattern.FindStringSubmatchIndex(line)
			if at == nil {
				continue
			}
			if start, end := at[2], at[3]; start < end {
				lines[number] = line[:start] + "\x1b[" + string(s[i].style) + "m" + line[start:end] + "\x1b[0m" + line[end:]
			}
			break
		}
	}
	return strings.Join(lines, "\n")
}
