package cpp

import (
	"strings"

	"github.com/diffcc/diffcc/compiler/source"
)

// context is a list of tokens that is read before the rest of the input.
type context struct {
	tokens []Token
	next   int
	macro  *macro // disabled until the list is used up; nil for an argument, whose end reads as EOF
}

// argument is one argument of an invocation.
type argument struct {
	start, end int     // in the invocation's tokens
	expanded   []Token // made when first needed
	ready      bool
}

const spacing = SpaceBefore | LineStart

// top returns the context that has the next token, or nil if the file has.
func (p *preprocessor) top() *context {
	for n := len(p.contexts); n > 0; n-- {
		c := &p.contexts[n-1]
		if c.next < len(c.tokens) || c.macro == nil {
			return c
		}
		c.macro.disabled = false
		p.tokenLists.put(c.tokens)
		p.contexts = p.contexts[:n-1]
	}
	return nil
}

// unexpanded returns the next token as it stands, obeying any directives on the way to it.
func (p *preprocessor) unexpanded() Token {
	var token Token
	if c := p.top(); c == nil {
		token = p.fromFile()
	} else if c.next < len(c.tokens) {
		token = c.tokens[c.next]
		c.next++
		if token.Kind.IsWord() {
			if m := p.macro(token.Name); m != nil && m.disabled {
				token.Flags |= painted
			}
		}
	}
	token.Flags |= p.pending
	p.pending = 0
	return token
}

// parenthesisFollows reports whether the next token is an opening parenthesis, without taking it.
func (p *preprocessor) parenthesisFollows() bool {
	if c := p.top(); c != nil {
		return c.next < len(c.tokens) && c.tokens[c.next].Kind == LeftParen
	}
	p.scanner.skipSpace()
	return p.scanner.at(p.scanner.offset) == '('
}

// expanded returns the next token after macro replacement.
func (p *preprocessor) expanded() Token {
	for {
		token := p.unexpanded()
		if !token.Kind.IsWord() || token.Flags&painted != 0 {
			return token
		}
		m := p.macro(token.Name)
		if m == nil || m.functionLike && !p.parenthesisFollows() {
			return token
		}
		if m.predefined {
			p.usedPredefined(token)
		}
		if m.compute == nil {
			p.invoke(m, token)
		} else if result, ok := m.compute(p, token); ok {
			return result
		}
		p.pending |= token.Flags & spacing
	}
}

// invoke reads a macro's arguments, if it takes any, and pushes its replacement.
func (p *preprocessor) invoke(m *macro, name Token) {
	var tokens []Token
	var arguments []argument
	if m.functionLike {
		var ok bool
		if tokens, arguments, ok = p.readArguments(m, name); !ok {
			return
		}
	}
	replacement := p.substitute(m, name, tokens, arguments)
	p.tokenLists.put(tokens)
	for _, a := range arguments {
		p.tokenLists.put(a.expanded)
	}
	p.argumentLists.put(arguments)
	m.disabled = true
	p.contexts = append(p.contexts, context{tokens: replacement, macro: m})
}

// omitted is the start of a variadic argument that was not written at all.
const omitted = -1

func (p *preprocessor) readArguments(m *macro, name Token) ([]Token, []argument, bool) {
	tokens, arguments := p.tokenLists.get(), p.argumentLists.get()
	p.unexpanded() // the parenthesis
	start, given := 0, 0
	for nesting := 0; nesting >= 0; {
		token := p.unexpanded()
		switch token.Kind {
		case EOF:
			p.errorf(name.Pos, "unterminated argument list for macro %s", p.describe(name))
			return nil, nil, false
		case LeftParen:
			nesting++
		case RightParen:
			nesting--
		}
		inRest := m.variadic && len(arguments) == len(m.parameters)-1
		if nesting < 0 || nesting == 0 && token.Kind == Comma && !inRest {
			if given++; given <= max(len(m.parameters), 1) {
				arguments = append(arguments, argument{start: start, end: len(tokens)})
			}
			start = len(tokens)
		} else {
			token.Flags &^= LineStart
			tokens = p.push(name.Pos, tokens, token)
		}
		p.spend(name.Pos, 1)
	}
	wanted := len(m.parameters)
	switch {
	case given == 1 && len(tokens) == 0 && (wanted == 0 || wanted == 1 && m.variadic && !p.options.Strict):
		arguments[0].start = omitted
	case given == wanted:
	case given == wanted-1 && m.variadic:
		if m.flags&FromSystem == 0 {
			severity := source.Extension
			if p.options.Strict {
				severity = source.Violation
			}
			p.report(severity, name.Pos, "macro "+p.describe(name)+" needs at least one argument for its '...'")
		}
		arguments = append(arguments, argument{start: omitted})
	default:
		p.errorf(name.Pos, "macro %s takes %d arguments, but was given %d", p.describe(name), wanted, given)
		return nil, nil, false
	}
	return tokens, arguments, true
}

// substitute returns a macro's body with the arguments put in and # and ## applied.
func (p *preprocessor) substitute(m *macro, name Token, tokens []Token, arguments []argument) []Token {
	out := p.tokenLists.get()
	pasting, hasPlacemarkers := false, false
	for _, e := range m.body {
		first := len(out)
		own := Token{Pos: name.Pos, Name: e.name, Kind: e.kind, Flags: m.flags}
		if e.parameter == 0 {
			out = p.push(name.Pos, out, own)
		} else {
			a := &arguments[e.parameter-1]
			written := tokens[max(a.start, 0):a.end]
			switch {
			case e.stringify:
				own.Kind, own.Name = String, p.stringify(name.Pos, written)
				out = p.push(name.Pos, out, own)
			case pasting && m.variadic && int(e.parameter) == len(arguments) && out[first-1].Kind == Comma:
				// GNU: ", ## rest" drops the comma when there is no rest, and pastes nothing.
				if m.flags&FromSystem == 0 && (len(written) > 0 || a.start == omitted) {
					p.report(source.Extension, name.Pos, "pasting ',' and a variadic argument is a GNU extension")
				}
				if a.start == omitted {
					out[first-1].Kind = placemarker
				}
				out, pasting, e.space = p.extend(name.Pos, out, written), false, 0
				if len(written) > 0 {
					e.space = written[0].Flags & SpaceBefore
				}
			case pasting || e.pasteNext:
				out = p.extend(name.Pos, out, written)
			default:
				if !a.ready {
					a.expanded, a.ready = p.expandArgument(name.Pos, written), true
				}
				out = p.extend(name.Pos, out, a.expanded)
			}
			if len(out) == first {
				out, hasPlacemarkers = append(out, Token{Kind: placemarker}), true
			}
		}
		p.spend(name.Pos, len(out)-first)
		out[first].Flags = out[first].Flags&^spacing | e.space
		if pasting {
			out = p.paste(out, first, own)
		}
		pasting = e.pasteNext
	}
	if hasPlacemarkers {
		return dropPlacemarkers(out)
	}
	return out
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

// pool keeps emptied lists for reuse.
type pool[T any] [][]T

func (p *pool[T]) get() []T {
	if n := len(*p); n > 0 {
		list := (*p)[n-1]
		*p = (*p)[:n-1]
		return list
	}
	return make([]T, 0, 16)
}

func (p *pool[T]) put(list []T) {
	if list != nil {
		*p = append(*p, list[:0])
	}
}
