package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Each working tree has a folder in the cache with these files.
const (
	fileName   = "graph.db"
	rootName   = "knockon-root" // Holds the path of the working tree.
	ignoreName = ".gitignore"   // For a cache that is kept inside a repository.
	tempPrefix = "graph.new-"
)

// New returns the store of the working tree at root, for facts of the given
// version. It touches no file.
func New(root, version string) *Store {
	s := &Store{root: root, version: []byte(format + "/" + version)}
	cache := os.Getenv("KNOCKON_CACHE_DIR")
	if cache == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return s
		}
		cache = filepath.Join(user, "knockon")
	}
	if cache, err := filepath.Abs(cache); err == nil {
		s.dir = folder(cache, root)
	}
	return s
}

func folder(cache, root string) string {
	sum := sha256.Sum256([]byte(root))
	name := strings.Trim(filepath.Base(root), `/\.`)
	return filepath.Join(cache, fmt.Sprintf("%.40s-%x", name, sum[:8]))
}

// Remove deletes the store, and those of working trees that no longer exist.
func (s *Store) Remove() error {
	if s.dir == "" {
		return nil
	}
	s.trim()
	return os.RemoveAll(s.dir)
}

// replace has fill write a new file, and puts that in the store's place.
func (s *Store) replace(fill func(temporary string) error) error {
	if err := s.prepare(); err != nil {
		return err
	}
	file, err := os.CreateTemp(s.dir, tempPrefix)
	if err != nil {
		return err
	}
	if err = file.Close(); err == nil {
		err = fill(file.Name())
	}
	if err == nil {
		err = os.Rename(file.Name(), s.Path())
	}
	if err != nil {
		_ = os.Remove(file.Name()) // Else sweep gets it.
	}
	return err
}

func (s *Store) prepare() error {
	if s.dir == "" {
		return errors.New("there is no cache folder; set KNOCKON_CACHE_DIR")
	}
	if root, _ := os.ReadFile(filepath.Join(s.dir, rootName)); string(root) == s.root {
		return nil
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.dir, ignoreName), []byte("*\n"), 0o600); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.dir, rootName), []byte(s.root), 0o600)
}

// orphans maps the cache's folders whose working tree is gone to that tree.
// The cache folder may be shared with other programs, so a folder counts only
// if its name is the one that its root file leads to.
func (s *Store) orphans() map[string]string {
	cache := filepath.Dir(s.dir)
	entries, _ := os.ReadDir(cache)
	orphans := map[string]string{}
	for _, entry := range entries {
		dir := filepath.Join(cache, entry.Name())
		root, err := os.ReadFile(filepath.Join(dir, rootName))
		if err != nil || folder(cache, string(root)) != dir {
			continue
		}
		if _, err := os.Stat(string(root)); errors.Is(err, fs.ErrNotExist) {
			orphans[dir] = string(root)
		}
	}
	return orphans
}

// adopt takes over the store of a vanished working tree of the same name: the
// tree was moved, or the cache was restored beside another checkout. Any graph
// is a safe start, because every file is checked against its digest.
func (s *Store) adopt() bool {
	for dir, root := range s.orphans() {
		if filepath.Base(root) == filepath.Base(s.root) && s.prepare() == nil {
			if os.Rename(filepath.Join(dir, fileName), s.Path()) == nil {
				return true
			}
		}
	}
	return false
}

// trim deletes orphans. What it cannot delete only takes up space.
func (s *Store) trim() {
	for dir := range s.orphans() {
		_ = os.RemoveAll(dir)
	}
}

// sweep deletes what killed writers left behind.
func (s *Store) sweep() {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), tempPrefix) && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
}
