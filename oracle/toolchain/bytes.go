package toolchain

import (
	"strings"
	"unicode/utf8"
)

// A path may hold any bytes, but the libraries that parse TOML and shell words take only UTF-8.
// While they work, 256 private-use characters stand in for the rest.
const (
	standIns      = 0x10fe00
	quotedStandIn = `\U0010fe` // how %q starts one
)

// hideBytes replaces control characters other than tabs and newlines, and bytes that are not UTF-8.
func hideBytes(text string) string {
	var hidden strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if size == 1 && r != '\n' && r != '\t' && (r < ' ' || r > '~') {
			r = standIns + rune(text[0])
		}
		hidden.WriteRune(r)
		text = text[size:]
	}
	return hidden.String()
}

// restoreBytes undoes hideBytes.
func restoreBytes(text string) string {
	var restored []byte
	for _, r := range text {
		if r&^0xff == standIns {
			restored = append(restored, byte(r))
		} else {
			restored = utf8.AppendRune(restored, r)
		}
	}
	return string(restored)
}
