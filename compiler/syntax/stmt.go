package syntax

import "github.com/diffcc/diffcc/compiler/source"

// Unless its comment says otherwise, a statement's token is its first.

// Block is a compound statement.
type Block struct {
	Anchor
	Items []Stmt
	End   source.Pos // of the closing brace
}

// ExprStmt is an expression statement. Its token is the semicolon.
type ExprStmt struct {
	Anchor
	X Expr
}

// Empty is the null statement.
type Empty struct {
	Anchor
}

// If is an if statement.
type If struct {
	Anchor
	Cond       Expr
	Then, Else Stmt // Else may be nil
}

// Switch is a switch statement. The As of Tag is its promoted type.
type Switch struct {
	Anchor
	Tag  Expr
	Body Stmt

	Cases   []*Case // sema: in source order, without the default
	Default *Case   // sema: nil if there is none
}

// Case is a statement with a case or default label.
type Case struct {
	Anchor
	Value Expr // nil for default
	Last  Expr // the end of GNU's `case Value ... Last`, or nil
	Body  Stmt

	// Low and High are sema's: the first and last value, converted to the promoted
	// type of the switch's Tag and extended to 64 bits. They differ only in a range.
	Low, High uint64
}

// While is a while loop.
type While struct {
	Anchor
	Cond Expr
	Body Stmt
}

// DoWhile is a do loop.
type DoWhile struct {
	Anchor
	Body Stmt
	Cond Expr
}

// For is a for loop. Init, Cond and Post may be nil.
type For struct {
	Anchor
	Init       Stmt // a *Declaration, *StaticAssert or *ExprStmt
	Cond, Post Expr
	Body       Stmt
}

// Labeled is a statement with a named label.
type Labeled struct {
	Anchor
	Name string
	Body Stmt

	Index int  // sema: the place in FuncDef.Labels
	Used  bool // sema: some goto names it
}

// Goto is a goto statement.
type Goto struct {
	Anchor
	Label string

	Target *Labeled // sema
}

// Break is a break statement.
type Break struct {
	Anchor
}

// Continue is a continue statement.
type Continue struct {
	Anchor
}

// Return is a return statement. X may be nil. With a Violation, X may be missing
// in a function that has a result, or present in one that has none (its As is then void).
type Return struct {
	Anchor
	X Expr
}

func (*Block) isStmt()        {}
func (*ExprStmt) isStmt()     {}
func (*Empty) isStmt()        {}
func (*If) isStmt()           {}
func (*Switch) isStmt()       {}
func (*Case) isStmt()         {}
func (*While) isStmt()        {}
func (*DoWhile) isStmt()      {}
func (*For) isStmt()          {}
func (*Labeled) isStmt()      {}
func (*Goto) isStmt()         {}
func (*Break) isStmt()        {}
func (*Continue) isStmt()     {}
func (*Return) isStmt()       {}
func (*Declaration) isStmt()  {}
func (*FuncDef) isStmt()      {}
func (*StaticAssert) isStmt() {}
func (*Pragma) isStmt()       {}
func (*Directive) isStmt()    {}
func (*Comment) isStmt()      {}

func (*Declaration) isDecl()  {}
func (*FuncDef) isDecl()      {}
func (*StaticAssert) isDecl() {}
func (*Pragma) isDecl()       {}
func (*Directive) isDecl()    {}
func (*Comment) isDecl()      {}
