package facts

// OutlineNames returns the distinct names in an encoded outline, in any order. Those of all its declarations are among
// them. It costs a small part of DecodeOutline.
func OutlineNames(outline []byte) ([]string, error) {
	r := newDecoder(outline)
	return r.strings, r.Err
}
