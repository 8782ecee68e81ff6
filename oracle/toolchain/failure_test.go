package toolchain

import (
	"syscall"
	"testing"

	"github.com/diffcc/diffcc/oracle/proc"
)

func said(status int, stderr string) proc.Result {
	return proc.Result{Status: status, Stderr: []byte(stderr)}
}

// Each row is one bug. All its messages must get one signature, and no other row's.
func TestSignatures(t *testing.T) {
	seen := make(map[string]string)
	for _, bug := range []struct {
		name    string
		kind    FailureKind
		results []proc.Result
	}{
		{"gcc assertion", Crashed, []proc.Result{
			said(1, "during RTL pass: expand\na.c: In function 'f':\na.c:3:9: internal compiler error: in expand_fix, at optabs.cc:5367\n    3 |   return x;\n"),
			said(4, "b.c:1:1: warning: x\nduring RTL pass: expand\n/tmp/x/b.c:70:1: internal compiler error: in expand_fix, at gcc/optabs.cc:5401\n"),
		}},
		{"gcc verifier", Crashed, []proc.Result{
			said(1, "a.c:6:6: error: conversion of register to a different size in 'view_convert_expr'\na.c:6: confused by earlier errors, bailing out\n"),
		}},
		{"another gcc assertion", Crashed, []proc.Result{
			said(1, "during RTL pass: expand\na.c:3:9: internal compiler error: in expand_float, at optabs.cc:5367\n"),
		}},
		{"gcc fault in one pass", Crashed, []proc.Result{said(1, "during GIMPLE pass: vrp\na.c:1:5: internal compiler error: Segmentation fault\n")}},
		{"gcc fault in another", Crashed, []proc.Result{said(1, "during GIMPLE pass: dse\na.c:1:5: internal compiler error: Segmentation fault\n")}},
		{"clang assertion", Crashed, []proc.Result{
			said(134, "clang: /src/llvm/lib/IR/Value.cpp:503: void llvm::Value::doRAUW(): Assertion `New != this' failed.\nPLEASE submit a bug report\n3.\tRunning pass 'GVN' on function '@f'\n"),
			said(254, "clang: /b/llvm/lib/IR/Value.cpp:511: void llvm::Value::doRAUW(): Assertion `New != this' failed.\nPLEASE submit a bug report\n4.\tRunning pass 'GVN' on function '@main'\n"),
		}},
		{"signal", Crashed, []proc.Result{
			{Signal: syscall.SIGSEGV},
			said(139, "Segmentation fault (core dumped)\n"),
			said(139, "./cc: line 3:  4711 Segmentation fault      mycc \"$@\"\n"),
		}},
		{"Go panic", Crashed, []proc.Result{
			said(2, "panic: runtime error: index out of range [5] with length 3\n\ngoroutine 1 [running]:\nmain.(*gen).call(0xc000010000)\n\t/src/gen.go:40 +0x1d\n"),
			said(2, "panic: runtime error: index out of range [9] with length 9\n\ngoroutine 7 [running]:\nmain.(*gen).call(0xc000ff0000)\n\t/src/gen.go:44 +0x2d\n"),
		}},
		{"Rust panic", Crashed, []proc.Result{said(101, "thread 'main' panicked at src/emit.rs:10:5:\nno register\n")}},
		{"Python exception", Crashed, []proc.Result{said(1, "Traceback (most recent call last):\n  File \"cc.py\", line 3, in <module>\nKeyError: 'v12'\n")}},
		{"rejection", Rejected, []proc.Result{
			said(1, "a.c:4: error: incompatible types for redefinition of 'g12'\n"),
			said(1, "a.c:1: warning: assertion failed\nrepro.c:40: error: incompatible types for redefinition of 'a'\n"),
		}},
		{"rejection that quotes frightening source", Rejected, []proc.Result{
			said(1, "a.c:1:9: error: expected ';'\n    1 | puts(\"internal compiler error: No space left on device\")\n      |         ^\n"),
		}},
		{"pcc's rejection", Rejected, []proc.Result{said(1, "a.c, line 12: member missing\nerror: /usr/bin/ccom terminated with status 1\n")}},
		{"another of pcc's", Rejected, []proc.Result{said(1, "a.c, line 3: illegal cast\nerror: /usr/bin/ccom terminated with status 1\n")}},
		{"one message for any type", Rejected, []proc.Result{
			said(1, "a.c:1:2: error: invalid operands ('unsigned long' and '_Atomic(char)')\n"),
			said(1, "a.c:1:2: error: invalid operands ('int' and 'T' (aka '_Atomic(long long)'))\n"),
			said(1, "a.c:1:2: error: invalid operands ('volatile void (*)(void)' and '__int128')\n"),
		}},
		{"unknown keyword", Rejected, []proc.Result{
			said(1, "a.c:1: error: ';' expected (got \"unsigned\")\n"), said(1, "a.c:2: error: ';' expected (got \"int\")\n"),
		}},
		{"message below the source", Rejected, []proc.Result{
			said(1, "a.c:3: int x = f(1);\n               ^ not a function\n"), said(1, "a.c:9: g();\n       ^ not a function\n"),
		}},
		{"another message below the source", Rejected, []proc.Result{said(1, "a.c:3: int x = f(1);\n           ^ too many arguments\n")}},
		{"clang in its constant folder", Crashed, []proc.Result{
			said(1, "PLEASE submit a bug report\n #0 0x7f1 llvm::sys::PrintStackTrace(int) (a.so+0x1)\n #4 0x7f2 llvm::APInt::udiv() (a.so+0x2)\n"),
			said(1, "PLEASE submit a bug report\n #3 0x7e1 (libc.so.6+0x3c050)\n #4 0x7e2 llvm::APInt::udiv() (b.so+0x9)\n"),
		}},
		{"clang in its code generator", Crashed, []proc.Result{
			said(1, "PLEASE submit a bug report\n #4 0x7f2 clang::CodeGen::CodeGenFunction::EmitCast() (a.so+0x2)\n"),
		}},
		{"clang's back end, in the driver's process and in its own", Crashed, []proc.Result{
			said(1, "fatal error: error in backend: unsupported call\nPLEASE submit a bug report\nStack dump:\n0.\tProgram arguments\n"),
			said(70, "fatal error: error in backend: unsupported call\nclang: error: clang frontend command failed with exit code 70\n"),
		}},
		{"clang cannot select one operation", Crashed, []proc.Result{
			said(70, "fatal error: error in backend: Cannot select: 0x55d0: v4i32 = bitcast 0x55e0\n"),
			said(1, "fatal error: error in backend: Cannot select: 0x7ff0: i64 = bitcast 0x7000\n1.\tRunning pass 'X86 DAG'\n"),
		}},
		{"nor another", Crashed, []proc.Result{said(70, "fatal error: error in backend: Cannot select: 0x55d0: v4i32 = rotl 0x55e0\n")}},
		{"out of memory", Crashed, []proc.Result{
			said(1, "virtual memory exhausted: Cannot allocate memory\n"), said(1, "cc1: out of memory allocating 8 bytes\n"),
		}},
		{"silent rejection", Rejected, []proc.Result{said(255, "")}},
		{"hang", TimedOut, []proc.Result{{Excess: proc.TooMuchCPU}}},
		{"flood", Crashed, []proc.Result{{Excess: proc.TooMuchOutput, Stderr: []byte("y\ny\n")}}},
	} {
		signature := ""
		for i, result := range bug.results {
			failure, err := failureOf("cc", result)
			if err != nil || failure.Kind != bug.kind {
				t.Fatalf("%s %d: error %v, failure %+v", bug.name, i, err, failure)
			}
			if i > 0 && failure.Signature != signature {
				t.Errorf("%s: two signatures, %q and %q", bug.name, signature, failure.Signature)
			}
			signature = failure.Signature
		}
		if other, taken := seen[signature]; taken || signature == "" {
			t.Errorf("%s has the signature %q, like %q", bug.name, signature, other)
		}
		seen[signature] = bug.name
	}
}

func TestBrokenMachineIsNoFailure(t *testing.T) {
	for _, result := range []proc.Result{
		said(1, "a.c:9:1: fatal error: error writing to /tmp/cc.s: No space left on device\n"),
		said(1, "gcc: fatal error: cannot execute 'cc1': execvp: No such file or directory\n"),
		said(127, "./cc: 2: mycc: not found\n"),
		said(126, ""),
	} {
		if failure, err := failureOf("cc", result); err == nil {
			t.Errorf("%q is taken for the compiler's failure %q", result.Stderr, failure.Signature)
		}
	}
}
