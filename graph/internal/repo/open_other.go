//go:build !linux

package repo

import (
	"errors"
	"os"
)

// openBeneath is a shortcut that only Linux has.
func openBeneath(_, _ string) (*os.File, error) { return nil, errors.ErrUnsupported }
