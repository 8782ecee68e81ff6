package toolchain

import (
	"strings"
)

var (
	folders     = pattern(`(^|[\s'"(])(?:\.*/[^\s'"(:]*/|[^\s'"(:]*/([\w-]+\.\w))`)
	nextToken   = pattern(`\b(got|before|near|found) ['"]\w+['"]`)
	inputPlace  = pattern(`^(.*?\.(c|i|ii|h|s|o|cc|cpp)(, line \d+|:\(\S+\)|(:\d+)*): +)+`)
	lineNumbers = pattern(`(:\d+)+`)
	numbers     = pattern(`\b(0x[0-9a-fA-F]+|\d+[uUlL]*)\b`)
	serials     = pattern(`(^|[^\w])([%.$]?[A-Za-z]{1,2}|%\w+?)\d+\b`)
	quotedName  = pattern("['\"`‘]([A-Za-z_]\\w*)['\"’]")
	quotedType  = pattern(`'(const |volatile )*((_Atomic|_BitInt|_Bool|_Complex|_Float16|__int128|char|short|int|long|signed|unsigned|` +
		`float|double|struct|union|enum)\b|void )[^']*'` +
		`( \(aka '[^']*'\))?|'[^']*' \(aka '[^']*'\)`)
	programName = pattern(`\b(\w|\w*[\d_]\w*)\b ?`)
	keyword     = pattern(`^(auto|break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if|` +
		`inline|int|long|register|restrict|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|` +
		`while|main|_[A-Z]\w*|__\w+)$`)
)

// stable drops from a line of a message what changes as the program shrinks, or from one build of the compiler
// to the next: where the input is, folders, numbers, numbered temporaries, and quoted names and types.
func stable(line string) string {
	line = folders().ReplaceAllString(inputPlace().ReplaceAllString(line, ""), "$1$2")
	line = nextToken().ReplaceAllString(line, "$1 ''")
	line = numbers().ReplaceAllString(lineNumbers().ReplaceAllString(line, ""), "N")
	line = quotedType().ReplaceAllString(line, "''")
	line = quotedName().ReplaceAllStringFunc(line, func(quoted string) string {
		if keyword().MatchString(firstGroup(quoted, quotedName)) {
			return quoted
		}
		return "''"
	})
	line = strings.Join(strings.Fields(serials().ReplaceAllString(line, "${1}N")), " ")
	return strings.ToValidUTF8(line[:min(len(line), 200)], "")
}

// withoutNames also drops unquoted words that look like the program's own names.
func withoutNames(line string) string {
	return strings.TrimSpace(programName().ReplaceAllStringFunc(line, func(word string) string {
		if keyword().MatchString(strings.TrimSpace(word)) {
			return word
		}
		return ""
	}))
}
