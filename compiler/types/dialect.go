package types

import (
	"fmt"
	"slices"
	"strings"
)

// Dialect is an edition of C, with or without GNU's keywords, by the name that gcc's -std gives it.
type Dialect uint8

// The dialects. DefaultDialect is gnu11, but a file that is valid only in gnu23 is read in that.
const (
	DefaultDialect Dialect = iota
	C89
	C99
	C11
	C17
	C23
	GNU89
	GNU99
	GNU11
	GNU17
	GNU23
)

var dialectNames = []string{"", "c89", "c99", "c11", "c17", "c23", "gnu89", "gnu99", "gnu11", "gnu17", "gnu23"}

// ParseDialect reads one of gcc's names for a dialect, such as c99, gnu2x or iso9899:2011. The empty name is
// DefaultDialect.
func ParseDialect(name string) (Dialect, error) {
	aliases := strings.NewReplacer("iso9899:199409", "c89", "iso9899:1990", "c89", "iso9899:1999", "c99",
		"iso9899:2011", "c11", "iso9899:2017", "c17", "iso9899:2018", "c17", "iso9899:2024", "c23",
		"90", "89", "9x", "99", "1x", "11", "18", "17", "2x", "23")
	index := slices.Index(dialectNames, aliases.Replace(name))
	if index < 0 {
		return 0, fmt.Errorf("unknown dialect %q: the dialects are %s", name, strings.Join(dialectNames[1:], ", "))
	}
	return Dialect(index), nil
}

// String returns the name that follows -std=, which is empty for DefaultDialect.
func (d Dialect) String() string { return dialectNames[d] }

// MarshalText returns the dialect's name.
func (d Dialect) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a dialect's name.
func (d *Dialect) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDialect(string(text))
	return err
}

// IsGNU reports whether asm and typeof are keywords, and trigraphs are not read.
func (d Dialect) IsGNU() bool { return d == DefaultDialect || d >= GNU89 }

// ISO returns the edition of the standard that the dialect is or extends: one of C89 to C23.
func (d Dialect) ISO() Dialect {
	switch {
	case d == DefaultDialect:
		return C11
	case d >= GNU89:
		return d - GNU89 + C89
	}
	return d
}

// GNU returns the GNU dialect of the same edition.
func (d Dialect) GNU() Dialect { return d.ISO() - C89 + GNU89 }

// AtLeast reports whether the dialect's edition is that of other or a later one.
func (d Dialect) AtLeast(other Dialect) bool { return d.ISO() >= other.ISO() }

// Version returns the value of __STDC_VERSION__, or 0 for C89, which lacks it.
func (d Dialect) Version() int {
	return [...]int{C99: 199901, C11: 201112, C17: 201710, C23: 202311}[d.ISO()]
}

// Introduces returns the message for a construct of this edition that is used in an earlier one.
func (d Dialect) Introduces(what string) string {
	return what + " is an extension before " + strings.ToUpper(d.String())
}
