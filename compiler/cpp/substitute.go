package cpp

import (
	"strings"

	"github.com/diffcc/diffcc/compiler/source"
)

// invocation is a use of a macro whose arguments have been read.
type invocation struct {
	*preprocessor
	definition      *macro
	pos             source.Pos
	tokens          []Token // of all arguments
	arguments       []argument
	hasPlacemarkers bool
}

// replacement returns the macro's body with the arguments put in and # and ## applied.
func (in *invocation) replacement() []Token {
	out := in.substitute(in.tokenLists.get(), in.definition.body)
	if in.hasPlacemarkers {
		return dropPlacemarkers(out)
	}
	return out
}

// substitute appends what a body, or the inside of a __VA_OPT__, stands for.
func (in *invocation) substitute(out []Token, body []element) []Token {
	pasting := false
	for i := 0; i < len(body); i++ {
		e, first := &body[i], len(out)
		own, space := Token{Pos: in.pos, Name: e.name, Kind: e.kind, Flags: in.definition.flags}, e.space
		switch {
		case e.parameter == 0 && e.span == 0:
			out = in.push(in.pos, out, own)
		case e.span > 0:
			i += int(e.span)
			if len(in.expandedArgument(len(in.arguments))) > 0 {
				out = in.substitute(out, body[i-int(e.span)+2:i])
			}
			if e.stringify {
				own.Kind, own.Name = String, in.stringify(in.pos, dropPlacemarkers(out[first:]))
				out = in.push(in.pos, out[:first], own)
			}
		case e.stringify:
			own.Kind, own.Name = String, in.stringify(in.pos, in.writtenArgument(int(e.parameter)))
			out = in.push(in.pos, out, own)
		case pasting && in.definition.variadic && int(e.parameter) == len(in.arguments) && out[first-1].Kind == Comma:
			out, space = in.afterComma(out)
			pasting = false
		case pasting || e.pasteNext:
			out = in.extend(in.pos, out, in.writtenArgument(int(e.parameter)))
		default:
			out = in.extend(in.pos, out, in.expandedArgument(int(e.parameter)))
		}
		if len(out) == first {
			out, in.hasPlacemarkers = in.push(in.pos, out, Token{Kind: placemarker}), true
		}
		in.spend(in.pos, len(out)-first)
		out[first].Flags = out[first].Flags&^spacing | space
		if pasting {
			out = in.paste(out, first, own)
		}
		pasting = body[i].pasteNext
	}
	return out
}

// writtenArgument returns an argument as it stands. Numbers count from 1.
func (in *invocation) writtenArgument(number int) []Token {
	a := &in.arguments[number-1]
	return in.tokens[max(a.start, 0):a.end]
}

func (in *invocation) expandedArgument(number int) []Token {
	a := &in.arguments[number-1]
	if !a.ready {
		a.expanded, a.ready = in.expandArgument(in.pos, in.writtenArgument(number)), true
	}
	return a.expanded
}

// afterComma appends the rest of GNU's ", ## rest", and returns its spacing. That pastes nothing,
// and drops the comma when there is no rest.
func (in *invocation) afterComma(out []Token) ([]Token, Flags) {
	rest, absent := in.writtenArgument(len(in.arguments)), in.arguments[len(in.arguments)-1].start == omitted
	if in.definition.flags&FromSystem == 0 && (len(rest) > 0 || absent) {
		in.report(source.Extension, in.pos, "pasting ',' and a variadic argument is a GNU extension")
	}
	if absent {
		out[len(out)-1].Kind = placemarker
	}
	if len(rest) == 0 {
		return out, 0
	}
	return in.extend(in.pos, out, rest), rest[0].Flags & SpaceBefore
}

func dropPlacemarkers(tokens []Token) []Token {
	kept := tokens[:0]
	var space Flags
	for _, token := range tokens {
		token.Flags |= space
		if token.Kind == placemarker {
			space = token.Flags & SpaceBefore
		} else {
			kept, space = append(kept, token), 0
		}
	}
	return kept
}

// expandArgument replaces the macros in an argument as if it were the rest of the file.
func (p *preprocessor) expandArgument(pos source.Pos, written []Token) []Token {
	if p.depth++; p.depth > MaxArgumentDepth {
		p.stop(pos, "macro invocations are nested more than %d deep", MaxArgumentDepth)
	}
	p.contexts = append(p.contexts, context{tokens: written})
	out := p.tokenLists.get()
	for token := p.expanded(); token.Kind != EOF; token = p.expanded() {
		out = p.push(pos, out, token)
	}
	p.contexts = p.contexts[:len(p.contexts)-1]
	p.depth--
	return out
}

// paste joins tokens[right] to the token before it. The result has the position and flags of origin.
func (p *preprocessor) paste(tokens []Token, right int, origin Token) []Token {
	left, joined := tokens[right-1], tokens[right]
	switch {
	case joined.Kind == placemarker:
		joined = left
	case left.Kind != placemarker:
		text := p.Spelling(left) + p.Spelling(joined)
		p.spend(origin.Pos, len(text))
		name, ok := singleToken(text, p.Names)
		if !ok {
			p.errorf(origin.Pos, "pasting %s and %s does not give a valid token", p.describe(left), p.describe(joined))
			return tokens
		}
		joined = Token{Pos: origin.Pos, Name: name, Kind: p.Names.kinds[name], Flags: origin.Flags}
	}
	joined.Flags = joined.Flags&^spacing | left.Flags&spacing
	tokens[right-1] = joined
	return append(tokens[:right], tokens[right+1:]...)
}

// singleToken interns text, and reports whether it is exactly one well-formed token.
func singleToken(text string, names *Names) (Name, bool) {
	s := scanner{text: text, names: names, report: ignoreDiagnostic}
	token := s.next()
	return token.Name, s.offset == len(text) && token.Kind != EOF && token.Kind != Other
}

func ignoreDiagnostic(source.Severity, source.Pos, string) {}

var literalEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

func (p *preprocessor) stringify(pos source.Pos, tokens []Token) Name {
	var text strings.Builder
	text.WriteByte('"')
	for i, token := range tokens {
		if i > 0 && token.Flags&SpaceBefore != 0 {
			text.WriteByte(' ')
		}
		spelling := p.Spelling(token)
		if token.Kind == String || token.Kind == Character {
			spelling = literalEscaper.Replace(spelling)
		}
		p.quoted(token)
		p.spend(pos, len(spelling))
		text.WriteString(spelling)
	}
	text.WriteByte('"')
	name, ok := singleToken(text.String(), p.Names)
	if !ok {
		p.errorf(pos, "'#' does not give a valid string literal")
		return p.Names.intern(`""`, String)
	}
	return name
}
