package store

import "github.com/knockon-lsp/knockon/graph/internal/wire"

// baseName is the note with the facts that changed files have at the base.
const baseName = "base"

// Base returns the records that SetBase was last given, or fewer if they are damaged.
func (s *Store) Base() []Record {
	var records []Record
	for r := (wire.Reader{Data: s.Note(baseName)}); len(r.Data) > 0; {
		if record, err := decode(r.Bytes(), r.Bytes()); err == nil {
			records = append(records, record)
		}
	}
	return records
}

// SetBase keeps the facts of some files as they are at the base, so that the next diff need not parse them.
func (s *Store) SetBase(records []Record) error {
	var w wire.Writer
	for _, record := range records {
		w.String(record.Path)
		w.Bytes(record.encode())
	}
	return s.SetNote(baseName, w)
}
