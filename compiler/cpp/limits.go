package cpp

import "github.com/diffcc/diffcc/compiler/source"

// Limits. Input that passes one gets an error at the place where it does.
const (
	MaxSourceBytes   = 128 << 20 // the main file and every inclusion together
	MaxTokens        = 24 << 20  // in the result
	MaxIncludeDepth  = 200
	MaxIncludes      = 100_000
	MaxArgumentDepth = 1000 // macro invocations inside the arguments of others

	maxPathBytes = 4096
)

// A short text can ask for any amount of work and memory. These bound both, and grow with the text.
const (
	freeTokens   = 4 << 20  // in the result, beyond one for each byte
	freeSteps    = 16 << 20 // tokens copied and bytes pasted, beyond stepsPerByte
	stepsPerByte = 8

	// What costs more than copying a token counts as several.
	bytesPerExtraToken = 8 // of a long spelling, which later stages read each time
	rereadBytesPerStep = 2
	stepsPerFileLookUp = 64
	stepsPerRecord     = 16 // a new name or a pragma, which is kept
)

// budget is what a translation unit may still spend.
type budget struct {
	steps, stepLimit int
	tokenLimit       int
	extraTokens      int // what long spellings in the result count for
	listCapacity     int // of all the lists that expansion has grown
}

// earn raises the limits for a text that is read for the first time.
func (b *budget) earn(bytes int) {
	b.stepLimit += stepsPerByte * bytes
	b.tokenLimit = min(b.tokenLimit+bytes, MaxTokens)
}

// spend counts work.
func (p *preprocessor) spend(pos source.Pos, steps int) {
	if p.steps += steps; p.steps > p.stepLimit {
		p.stopSpending(pos)
	}
}

func (p *preprocessor) stopSpending(pos source.Pos) {
	p.stop(pos, "macro expansion and repeated inclusion take more than %d million steps", p.stepLimit/1e6)
}

func (p *preprocessor) extraTokensOf(token Token) int {
	return len(p.Spelling(token)) / bytesPerExtraToken
}

// emit appends a token to the result.
func (p *preprocessor) emit(token Token) {
	p.extraTokens += p.extraTokensOf(token)
	if len(p.Tokens)+p.extraTokens >= p.tokenLimit {
		p.stop(token.Pos, "the file expands to more than %d million tokens", p.tokenLimit/1e6)
	}
	if len(p.Tokens) == cap(p.Tokens) {
		p.Tokens = withCapacity(p.Tokens, min(2*len(p.Tokens), p.tokenLimit+1))
	}
	p.Tokens = append(p.Tokens, token)
}

// push and extend are append for the lists of expansion, whose memory they bound.
func (p *preprocessor) push(pos source.Pos, list []Token, token Token) []Token {
	if len(list) == cap(list) {
		list = p.enlarge(pos, list, 1)
	}
	return append(list, token)
}

func (p *preprocessor) extend(pos source.Pos, list, tokens []Token) []Token {
	if len(list)+len(tokens) > cap(list) {
		list = p.enlarge(pos, list, len(tokens))
	}
	return append(list, tokens...)
}

func (p *preprocessor) enlarge(pos source.Pos, list []Token, room int) []Token {
	capacity := max(len(list)+room, 2*cap(list))
	if p.listCapacity += capacity - cap(list); p.listCapacity > 2*p.tokenLimit {
		p.stop(pos, "macro expansion holds more than %d million tokens at once", p.tokenLimit/1e6)
	}
	return withCapacity(list, capacity)
}

// withCapacity lets lists double. The small steps of append would leave four times their size as garbage.
func withCapacity(list []Token, capacity int) []Token {
	return append(make([]Token, 0, capacity), list...)
}
