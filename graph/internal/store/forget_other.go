//go:build !linux

package store

import bolt "go.etcd.io/bbolt"

// forget leaves it to the system to take back the pages of a file that is only read.
func forget(*bolt.DB, int64) {}
