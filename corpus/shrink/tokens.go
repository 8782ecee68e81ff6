package shrink

import "github.com/diffcc/diffcc/corpus/shrink/lexical"

// Tokens counts the tokens of a text, without its comments.
func Tokens(text []byte) int { return lexical.Read(string(text)).Len() }
