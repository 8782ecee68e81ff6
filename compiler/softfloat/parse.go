package softfloat

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
)

// ErrSyntax is Parse's error for text that is not a number.
var ErrSyntax = errors.New("malformed floating constant")

const (
	// maxDigits exceeds the digits of any point halfway between two binary128 values, so that later
	// digits matter only by being zero or not.
	maxDigits = 12000
	// Numbers beyond 10**±maxDecimalExponent overflow or vanish in every format.
	maxDecimalExponent = 5000
)

// Parse returns the value nearest to a C floating constant, decimal or hexadecimal, given without
// sign or suffix. The point and the exponent are optional in both forms, as they are for strtod.
// Too large a number gives infinity, and too small a one gives zero.
func (f Format) Parse(text string) (Bits, error) {
	text = strings.ToLower(text)
	body, hexadecimal := strings.CutPrefix(text, "0x")
	alphabet, marker := "0123456789", "e"
	if hexadecimal {
		alphabet, marker = "0123456789abcdef", "p"
	}
	mantissa, exponentText, hasExponent := strings.Cut(body, marker)
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := whole + fraction
	if digits == "" || strings.Trim(digits, alphabet) != "" {
		return Bits{}, ErrSyntax
	}
	var exponent int64
	if hasExponent {
		// ParseInt stops reading when it saturates, so the rest of the digits are checked here.
		var err error
		exponent, err = strconv.ParseInt(exponentText, 10, 32)
		if errors.Is(err, strconv.ErrSyntax) || strings.Trim(exponentText[1:], "0123456789") != "" {
			return Bits{}, ErrSyntax
		}
	}
	if f <= Binary64 && (!hexadecimal || hasExponent) && len(text) < 100 {
		value, _ := strconv.ParseFloat(text, f.Width()) // out of range, it gives the infinity we want
		result, _ := f.nativeResult(value, false)
		return result, nil
	}

	digits = strings.TrimLeft(digits, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return Bits{}, nil
	}
	if len(significant) > maxDigits {
		significant = significant[:maxDigits] + "1"
	}
	scale := len(digits) - len(significant) - len(fraction) // in digits
	magnitude, _ := new(big.Int).SetString(significant, len(alphabet))
	if hexadecimal {
		result, _ := f.round(exact{magnitude: magnitude, exponent: int(exponent) + 4*scale})
		return result, nil
	}
	scale = min(max(scale+int(exponent), -maxDecimalExponent-len(significant)), maxDecimalExponent)
	return f.fromDecimal(magnitude, scale), nil
}

// fromDecimal returns the value nearest to magnitude × 10**scale.
func (f Format) fromDecimal(magnitude *big.Int, scale int) (result Bits) {
	power := new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(max(scale, -scale))), nil)
	if scale >= 0 {
		result, _ = f.round(exact{magnitude: magnitude.Mul(magnitude, power), exponent: scale})
	} else {
		result, _ = f.roundQuotient(exact{magnitude: magnitude, exponent: scale}, exact{magnitude: power})
	}
	return result
}
