package repo

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the size of the largest file that is read. The largest
// hand-written sources in wide use have about 3 MB.
const MaxFileSize = 5 << 20

// ErrTooLarge is returned for a file above MaxFileSize.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MB", MaxFileSize>>20)

// Stamp stands for the content of a file for as long as it stays the same.
// The change time and inode catch an edit that restores the modification time.
type Stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

// Stamp returns the stamp of a regular file. It reports false for anything
// else, symbolic links included. A file that cannot be examined has the zero
// Stamp, so that reading it finds the cause.
func (r *Repo) Stamp(path string) (Stamp, bool) {
	stamp, regular, err := lstat(r.Abs(path))
	return stamp, regular || errors.Is(err, fs.ErrPermission)
}

// Stamps yields the index and the Stamp of each of some paths that has one. Those in one folder should be neighbours.
func (r *Repo) Stamps(paths []string, yield func(i int, stamp Stamp)) {
	eachFolder(paths, func(folder string, first int, names []string) {
		lstatAll(r.Abs(folder), names, func(i int, stamp Stamp, regular bool, err error) {
			if regular || errors.Is(err, fs.ErrPermission) {
				yield(first+i, stamp)
			}
		})
	})
}

// eachFolder splits paths into runs that are in one folder. It gives use the folder, which is "" or ends in a slash, the
// index of the run's first path, and the names of its files. Use must not keep those.
func eachFolder(paths []string, use func(folder string, first int, names []string)) {
	var names []string
	for first := 0; first < len(paths); first += len(names) {
		folder, _ := path.Split(paths[first])
		names = names[:0]
		for _, file := range paths[first:] {
			in, name := path.Split(file)
			if in != folder {
				break
			}
			names = append(names, name)
		}
		use(folder, first, names)
	}
}

// lstatEach calls lstat for each name in a folder, whose path ends in a separator.
func lstatEach(folder string, names []string, yield func(i int, stamp Stamp, regular bool, err error)) {
	for i, name := range names {
		stamp, regular, err := lstat(folder + name)
		yield(i, stamp, regular, err)
	}
}

// Settled reports whether any write after now must alter the stamp, so that it can stand for the content. File times
// move in ticks. For example, FAT counts in two seconds, so a file that is written twice in one second keeps its time.
// A time with no fraction is taken for a sign of such a file system.
func (s Stamp) Settled(now time.Time) bool {
	last := s.Changed
	if last == 0 {
		last = s.Modified
	}
	tick := 100 * time.Millisecond
	if last%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return now.UnixNano()-last > int64(tick)
}

// Read returns the content of a regular file of at most MaxFileSize bytes.
func (r *Repo) Read(path string) ([]byte, error) {
	file, size, err := r.open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if size > MaxFileSize {
		return nil, ErrTooLarge
	}
	text := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := text.ReadFrom(io.LimitReader(file, MaxFileSize+1)); err != nil {
		return nil, cause(err)
	}
	if text.Len() > MaxFileSize {
		return nil, ErrTooLarge
	}
	return text.Bytes(), nil
}

// ReadStart returns up to n bytes of a regular file, or none if it cannot be read.
func (r *Repo) ReadStart(path string, n int) (start []byte) {
	r.ReadStarts([]string{path}, n, func(_ int, data []byte) { start = data })
	return start
}

// ReadStarts is ReadStart for many files, and yields the index of each that it could open. Those in one folder should be
// neighbours, so that the way to it is checked only once.
func (r *Repo) ReadStarts(paths []string, n int, yield func(i int, start []byte)) {
	eachFolder(paths, func(folder string, first int, names []string) {
		inside, err := inRoot(r, func(root *os.Root) (*os.Root, error) { return root.OpenRoot(folder + ".") })
		if err != nil {
			return
		}
		defer func() { _ = inside.Close() }()
		for i, name := range names {
			if start := readStart(inside, name, n); start != nil {
				yield(first+i, start)
			}
		}
	})
}

func readStart(folder *os.Root, name string, n int) []byte {
	info, err := folder.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	file, err := folder.OpenFile(name, readFlags, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, min(int64(n), info.Size()))
	size, _ := io.ReadFull(file, start) // The file may have shrunk.
	return start[:size]
}

func (r *Repo) open(path string) (*os.File, int64, error) {
	file, err := openBeneath(r.Root, path)
	if err != nil {
		file, err = inRoot(r, func(root *os.Root) (*os.File, error) { return root.OpenFile(path, readFlags, 0) })
	}
	if err != nil {
		return nil, 0, cause(err)
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, errors.Join(errors.New("it is not a regular file"), file.Close())
	}
	return file, info.Size(), nil
}

// Text turns a file's bytes into text. A byte order mark selects UTF-8 or UTF-16, and is dropped; without one, the bytes
// stay as they are. If all lines end in a lone CR, they get the LF that parsers expect. The result may share their memory.
func Text(data []byte) []byte {
	if mayHaveMark := len(data) > 0 && data[0] >= utf8.RuneSelf; mayHaveMark {
		if text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
			data = text
		}
	}
	if bytes.IndexByte(data, '\n') < 0 {
		return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return data
}

// Digest identifies a text. Raw is its git object id. Plain is the id that it
// has without a byte order mark and with Unix line ends, which is how git
// stores a file that it converts on checkout.
type Digest struct{ Raw, Plain [sha1.Size]byte }

// DigestOf returns the digest of a text.
func DigestOf(text []byte) Digest {
	id := func(text []byte) (sum [sha1.Size]byte) {
		hash := sha1.New()
		hash.Write(blobHeader(int64(len(text))))
		hash.Write(text)
		hash.Sum(sum[:0])
		return sum
	}
	d := Digest{Raw: id(text)}
	d.Plain = d.Raw
	if plain := plainText(text); len(plain) != len(text) {
		d.Plain = id(plain)
	}
	return d
}

// Is reports whether the text is the given git object, line ends aside. It is
// always false in a SHA-256 repository, where only reading the object tells.
func (d Digest) Is(id ObjectID) bool {
	return string(d.Raw[:]) == string(id) || string(d.Plain[:]) == string(id)
}

func plainText(text []byte) []byte {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

func blobHeader(size int64) []byte { return fmt.Appendf(nil, "blob %d\x00", size) }

// IsAbsent reports whether an error says that there is no such file.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
