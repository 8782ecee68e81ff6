package sema_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/diffcc/diffcc/compiler/testenv"
	"github.com/diffcc/diffcc/compiler/types"
)

// TestAppleModelAgreesWithClang has both check where Apple departs from the AArch64 psABI.
func TestAppleModelAgreesWithClang(t *testing.T) {
	const facts = `struct gap { char c; long : 0; char d; };
struct tail { char c; int : 3; };
struct __attribute__((aligned)) most { char c; };
_Static_assert(sizeof(struct gap) == 9 && sizeof(struct tail) == 2 && _Alignof(struct most) == 16, "records");
_Static_assert((char)-1 < 0 && L'\0' - 1 < 0, "signs");
_Static_assert(sizeof(long double) == 8 && _Alignof(long double) == 8 && __LDBL_MANT_DIG__ == 53, "long double");
_Static_assert(sizeof(__builtin_va_list) == 8, "va_list");
`
	if err := analyze(facts, types.AppleARM64()).Err(); err != nil {
		t.Error(err)
	}
	testenv.Need(t, "clang")
	clang := exec.Command("clang", "--target=arm64-apple-macos", "-fsyntax-only", "-xc", "-")
	clang.Stdin = strings.NewReader(facts)
	if output, err := clang.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
