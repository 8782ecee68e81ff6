package toolchain

import "github.com/diffcc/diffcc/compiler/types"

// ModelNamed returns the data model under which a toolchain judges a target's programs. For this machine's own
// target that is the system's, which on Apple silicon is not Linux's.
func ModelNamed(name string) (*types.Model, error) {
	target, err := TargetNamed(name)
	if err != nil {
		return nil, err
	}
	return target.model(ModelChanges{})
}
