package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maskIdeographs writes plain letters over the bytes of each Han or Hangul character, so that 计算 parses as xxxxxx does.
// A character literal such as '中' is left, since it holds only one.
func maskIdeographs(text string) string {
	const first = 0x3005
	var masked []byte
	for at, r := range text {
		if r < first || !unicode.In(r, unicode.Han, unicode.Hangul) {
			continue
		}
		end := at + utf8.RuneLen(r)
		if strings.HasSuffix(text[:at], "'") && strings.HasPrefix(text[end:], "'") {
			continue
		}
		if masked == nil {
			masked = []byte(text)
		}
		copy(masked[at:end], "xxxx")
	}
	if masked == nil {
		return text
	}
	return string(masked)
}
