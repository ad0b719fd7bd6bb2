package store

import (
	"errors"
	"os"
	"path/filepath"
)

// RecordingPath returns where the working tree's recording of test runs is kept, or "" if there is no cache folder.
// A recording costs a whole test run, so all builds share it and nothing here deletes it.
func (s *Store) RecordingPath() string {
	if s.dir == "" {
		return ""
	}
	return folder(filepath.Join(filepath.Dir(s.dir), "recordings"), s.root) + ".json.gz"
}

// Note returns a small file that is kept beside the graph, and goes with it. It returns nil if there is none.
func (s *Store) Note(name string) []byte {
	if s.dir == "" {
		return nil
	}
	data, _ := os.ReadFile(filepath.Join(s.dir, name))
	return data
}

// SetNote writes such a file.
func (s *Store) SetNote(name string, data []byte) error {
	if err := s.prepare(); err != nil {
		return err
	}
	return WriteWhole(filepath.Join(s.dir, name), data)
}

// WriteWhole replaces a file in one step, so that whatever happens it has either the old content or the new.
func WriteWhole(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), tempPrefix)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Chmod(0o644), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // The first error says more.
	}
	return err
}
