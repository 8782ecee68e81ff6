package typed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffcc/diffcc/compiler/syntax"
	"github.com/diffcc/diffcc/compiler/types"
)

// A report of a capture is an event, a site, an address, a length, and a word with up to eight bytes, the first lowest.
const (
	objectEvent   = iota // the site declares an object or a function at the address; the length is the time
	blockEvent           // the heap has given out a block
	freedEvent           // the heap has taken one back, during the call
	argumentEvent        // the site is the parameter's number, and the address an offset in it
	enterEvent
	touchEvent // the site is about to use these bytes; without any, it only computes their address
	readEvent  // the library is about to read these bytes
	writeEvent
	sourceEvent // it is about to copy these bytes, to those of the target events that follow
	targetEvent
	leaveEvent
)

// captureHeader starts the instrumented program. Only the reference builds it, so it may use GNU C.
const captureHeader = `extern int diffcc_capturing;
extern struct diffcc_object { const volatile void *address; unsigned long time; } diffcc_objects[];
extern unsigned long diffcc_time;
int diffcc_enter(void);
void diffcc_leave(int *);
void diffcc_argument(int, const volatile void *, unsigned long);
void diffcc_report_touch(int, const volatile void *, unsigned long);
const char *diffcc_string(const char *);
void *diffcc_memmove(void *, const void *, __SIZE_TYPE__), *diffcc_memset(void *, int, __SIZE_TYPE__);
int diffcc_memcmp(const void *, const void *, __SIZE_TYPE__);
void *diffcc_malloc(__SIZE_TYPE__), *diffcc_calloc(__SIZE_TYPE__, __SIZE_TYPE__), *diffcc_realloc(void *, __SIZE_TYPE__);
void diffcc_free(void *);
#define diffcc_begin() int diffcc_chosen __attribute__((cleanup(diffcc_leave))) = diffcc_enter()
#define diffcc_declare(site, object) (diffcc_objects[site].address = &object, diffcc_objects[site].time = ++diffcc_time)
#define diffcc_touch(site, size, ...) \
  ({ __auto_type diffcc_p = (__VA_ARGS__); if (diffcc_capturing) diffcc_report_touch(site, diffcc_p, size); diffcc_p; })
`

// captureRuntime gives up on a call that touches too much, by ending without the last event.
const captureRuntime = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { OBJECT, BLOCK, FREED, ARGUMENT, ENTER, TOUCH, READ, WRITE, SOURCE, TARGET, LEAVE };
enum { MOST = 200000, SLOTS = 1 << 19 };
int diffcc_capturing;
struct diffcc_object { const volatile void *address; unsigned long time; } diffcc_objects[$sites];
unsigned long diffcc_time;
void diffcc_declare_globals(void);
static void report(int event, int site, size_t address, size_t length, unsigned long long word) {
  static long reports;
  printf("$report%x %x %zx %zx %llx\n", event, site, address, length, word);
  if (diffcc_capturing && ++reports > MOST)
    exit(0);
}
static void report_bytes(int event, int site, size_t address, const volatile void *start, size_t length) {
  const volatile unsigned char *bytes = start;
  size_t done = 0, i;
  do {
    unsigned long long word = 0;
    for (i = 0; i < 8 && done + i < length; i++)
      word |= (unsigned long long)bytes[done + i] << 8 * i;
    report(event, site, address + done, i, word);
    done += i;
  } while (done < length);
}
int diffcc_enter(void) {
  static long calls;
  int site;
  if (++calls != $call)
    return 0;
  diffcc_declare_globals();
  for (site = 0; site < $sites; site++)
    if (diffcc_objects[site].time)
      report(OBJECT, site, (size_t)diffcc_objects[site].address, diffcc_objects[site].time, 0);
  report(ENTER, 0, 0, 0, 0);
  return diffcc_capturing = 1;
}
void diffcc_leave(int *chosen) {
  if (*chosen)
    report(LEAVE, 0, 0, 0, 0), exit(0);
}
void diffcc_argument(int number, const volatile void *start, unsigned long length) {
  report_bytes(ARGUMENT, number, 0, start, length);
}
void diffcc_report_touch(int site, const volatile void *start, unsigned long length) {
  static struct { size_t address; int site; } seen[SLOTS];
  size_t address = (size_t)start, slot = (address * 40503 + site * 2654435761u) % SLOTS;
  for (; seen[slot].site; slot = (slot + 1) % SLOTS)
    if (seen[slot].site == site && seen[slot].address == address)
      return;
  seen[slot].site = site, seen[slot].address = address;
  report_bytes(TOUCH, site, address, start, length);
}
static void touch(int event, const void *start, size_t length) {
  if (diffcc_capturing && length)
    report_bytes(event, 0, (size_t)start, start, length);
}
const char *diffcc_string(const char *s) { return touch(READ, s, s && diffcc_capturing ? strlen(s) + 1 : 0), s; }
void *diffcc_memmove(void *to, const void *from, size_t n) { return touch(SOURCE, from, n), touch(TARGET, to, n), memmove(to, from, n); }
void *diffcc_memset(void *to, int byte, size_t n) { return touch(WRITE, to, n), memset(to, byte, n); }
int diffcc_memcmp(const void *a, const void *b, size_t n) { return touch(READ, a, n), touch(READ, b, n), memcmp(a, b, n); }
static void *block(void *start, size_t n) { return report(BLOCK, 0, (size_t)start, n, 0), start; }
void *diffcc_malloc(size_t n) { return block(malloc(n), n); }
void *diffcc_calloc(size_t count, size_t n) { return block(calloc(count, n), count * n); }
void *diffcc_realloc(void *old, size_t n) {
  if (diffcc_capturing)
    report(FREED, 0, (size_t)old, 0, 0);
  return block(realloc(old, n), n);
}
void diffcc_free(void *start) {
  if (diffcc_capturing)
    report(FREED, 0, (size_t)start, 0, 0);
  else
    free(start);
}
`

// capturedFunctions gives the runtime's stand-in for each function of the library that it follows.
var capturedFunctions = map[string]string{
	"memcpy": "diffcc_memmove", "memmove": "diffcc_memmove", "memset": "diffcc_memset", "memcmp": "diffcc_memcmp",
	"malloc": "diffcc_malloc", "calloc": "diffcc_calloc", "realloc": "diffcc_realloc", "free": "diffcc_free",
}

// Capture is a variant of a program that reports what one call of a function finds in memory, for the reference to
// build from its two files and run.
type Capture struct {
	Source, Runtime string

	program  *Program
	function *syntax.FuncDef
	callees  []*syntax.FuncDef
	touches  map[int]touch // by node
}

// touch is a place that computes the address of something of a type.
type touch struct {
	t      *types.Type
	stores bool
}

// Capture returns the capture of a call, which counts from 1.
func (p *Program) Capture(function Function, call int64) *Capture {
	c, d := &Capture{program: p, function: function.def, callees: function.callees, touches: map[int]touch{}}, newDraft(p)
	var globals []syntax.Stmt
	for i, n := range p.nodes {
		switch x := n.Node.(type) {
		case *syntax.Declarator:
			if s := x.Symbol; s != nil && !s.Local && s.Defined && !s.InlineOnly && s.Kind != syntax.TypedefSymbol {
				globals = append(globals, declaration(i, s))
			}
		case *syntax.Declaration:
			if _, inBlock := p.parent(x).(*syntax.Block); inBlock {
				d.declareLocals(x)
			}
		case *syntax.Call:
			d.captureLibraryCall(x)
		case syntax.Expr:
			if n.function != nil && p.isEvaluated(x) {
				c.instrument(d, x)
			}
		}
	}
	var arguments []syntax.Stmt
	for i, param := range function.def.Params {
		arguments = append(arguments, &syntax.ExprStmt{X: callOf("diffcc_argument",
			number(uint64(i)), unary(syntax.AddressOf, name(param.Name)), number(uint64(p.model.Sizeof(param.Type))))})
	}
	d.begin(function.def, &syntax.ExprStmt{X: callOf("diffcc_begin")}, &syntax.If{Cond: name("diffcc_chosen"), Then: sequence(arguments...)})
	d.clone.Decls = append(d.clone.Decls, define("diffcc_declare_globals", procedure(), globals))
	c.Source = captureHeader + "#define register\n" + d.finish(KeepAll).Source
	c.Runtime = strings.NewReplacer("$sites", fmt.Sprint(len(p.nodes)), "$call", fmt.Sprint(call), "$report", `\n`+reportPrefix).
		Replace(captureRuntime)
	return c
}

func procedure() *types.Type {
	return types.FunctionOf(types.Basic(types.Void), &types.Signature{Prototype: true})
}

func declaration(site int, symbol *syntax.Symbol) syntax.Stmt {
	return &syntax.ExprStmt{X: callOf("diffcc_declare", number(uint64(site)), name(symbol.Name))}
}

// declareLocals notes where the objects of a declaration lie, if pointers can lead to them.
func (d *draft) declareLocals(s *syntax.Declaration) {
	var notes []syntax.Stmt
	for _, declarator := range s.Declarators {
		if symbol := declarator.Symbol; symbol != nil && symbol.Local && symbol.AddressTaken && symbol.Type.VLA == nil {
			notes = append(notes, declaration(int(d.index[declarator]), symbol))
		}
	}
	if len(notes) > 0 {
		d.replaceStatement(s, func(edited syntax.Stmt) syntax.Stmt { return sequence(slices.Insert(notes, 0, edited)...) })
	}
}

// libraryFunction returns the name of the library's function that n calls, or "".
func libraryFunction(n syntax.Node) string {
	if call, ok := n.(*syntax.Call); ok {
		callee, ok := call.Func.(*syntax.Ident)
		if ok && (callee.Symbol == nil || callee.Symbol.Kind == syntax.FunctionSymbol && !callee.Symbol.Defined) {
			return strings.TrimPrefix(callee.Name, "__builtin_")
		}
	}
	return ""
}

func (d *draft) captureLibraryCall(call *syntax.Call) {
	function := libraryFunction(call)
	if standIn, ok := capturedFunctions[function]; ok {
		twin(d, call).Func = name(standIn)
		return
	}
	if function == "" {
		return
	}
	d.replace(call, func(edited syntax.Expr) syntax.Expr {
		for i, argument := range call.Args {
			_, isLiteral := argument.(*syntax.StringLit)
			as := argument.Info().As
			if !isLiteral && as != nil && as.Kind == types.Pointer && as.Elem.Kind == types.Char && as.Elem.Qual == types.Const {
				edited.(*syntax.Call).Args[i] = callOf("diffcc_string", edited.(*syntax.Call).Args[i])
			}
		}
		return edited
	})
}

// isEvaluated reports whether x, which is in a function, is computed when the program runs.
func (p *Program) isEvaluated(x syntax.Expr) bool {
	_, inSizeof := enclosing[*syntax.Sizeof](p, x)
	_, inTypeof := enclosing[*syntax.Typeof](p, x)
	return !inSizeof && !inTypeof && !p.isInStaticInitialiser(x)
}

// instrument has x report the memory that it designates, unless that is its function's own or constant.
func (c *Capture) instrument(d *draft, x syntax.Expr) {
	p := c.program
	if !x.Info().LValue || !p.isSharedMemory(x) {
		return
	}
	// A member's record is reported as well. A bit-field has no address, so it counts as a use of all the record.
	member, isMember := x.(*syntax.Member)
	var record func(syntax.Expr) syntax.Expr
	if isMember && member.Arrow {
		record = c.reporter(member, member.X.Info().Type.Decay().Elem, x.Info().BitWidth != 0, 1)
	}
	outer, isRecord := p.parent(x).(*syntax.Member)
	address, isAddress := p.parent(x).(*syntax.Unary)
	t := x.Info().Type
	used := t.Kind != types.Array && (!isAddress || address.Op != syntax.AddressOf) && (!isRecord || outer.Arrow || outer.BitWidth != 0)
	whole := c.reporter(x, t, used, 0)
	d.replace(x, func(edited syntax.Expr) syntax.Expr {
		if record != nil {
			edited.(*syntax.Member).X = record(edited.(*syntax.Member).X)
		}
		if x.Info().BitWidth != 0 || p.model.Sizeof(t) == 0 || t.Kind == types.Void {
			return edited
		}
		return unary(syntax.Deref, whole(unary(syntax.AddressOf, edited)))
	})
}

// reporter returns what passes a pointer to a t through a report. A node has two sites, told apart by which.
func (c *Capture) reporter(x syntax.Expr, t *types.Type, used bool, which int) func(syntax.Expr) syntax.Expr {
	site, size := 2*int(c.program.index[x])+which, uint64(0)
	if used {
		size = uint64(c.program.model.Sizeof(t))
	}
	c.touches[site] = touch{t, used && c.program.storeTo(x) != nil}
	return func(pointer syntax.Expr) syntax.Expr {
		return callOf("diffcc_touch", number(uint64(site)), number(size), pointer)
	}
}

// isSharedMemory reports whether an lvalue is a variable at file scope, is reached through a pointer, or is a part of either.
func (p *Program) isSharedMemory(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Ident:
		return isVariable(x.Symbol) && !x.Symbol.Local
	case *syntax.Member:
		return x.Arrow || p.isSharedMemory(x.X)
	case *syntax.Index:
		return !isKind(x.X, types.Vector) && (!isKind(x.X, types.Array) || p.isSharedMemory(x.X))
	case *syntax.Unary:
		return x.Op == syntax.Deref
	}
	return false
}
