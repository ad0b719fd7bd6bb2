package testrun

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf16"
)

// This file quotes arguments for Windows batch files, such as npx.cmd, mvn.cmd and gradlew.bat. Windows runs those
// through cmd.exe, which gives & | < > ^ ( ) and % meanings of its own, and does not know Go's way to escape a quote.

// maxBatchLine is the most characters that cmd.exe accepts.
const maxBatchLine = 8191

func isBatchFile(program string) bool {
	extension := strings.ToLower(filepath.Ext(program))
	return extension == ".cmd" || extension == ".bat"
}

// batchCommandLine returns the command line with which cmd.exe runs a batch file, so that the program to which the file
// passes its arguments gets them as they are.
func batchCommandLine(script string, args []string) (string, error) {
	words := []string{quoteForBatch(script)}
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", fmt.Errorf("a batch file cannot be given the argument %q", arg)
		}
		words = append(words, quoteForBatch(arg))
	}
	// /d skips the user's AutoRun commands, /e:on allows the escape for %, /v:off makes ! an ordinary character, and /s
	// takes off just the outer quotes.
	line := `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`
	if length := len(utf16.Encode([]rune(line))); length > maxBatchLine {
		return "", fmt.Errorf("the command has %d characters, and a batch file can be given %d", length, maxBatchLine)
	}
	return line, nil
}

// batchPercent is a percent sign, followed by an empty part of a variable. cmd.exe has no escape for the sign on a command
// line, but this keeps it from starting a name, as in %PATH%.
const batchPercent = "%%cd:~,%"

// quoteForBatch quotes one argument, unless it is plain. For example, `^(a|b)$` becomes `"^(a|b)$"`, and `say "hi"`
// becomes `"say ""hi"""`: a doubled quote keeps cmd.exe inside the quotes, and the program reads it as one.
func quoteForBatch(arg string) string {
	const plain = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:/\`
	if arg != "" && strings.Trim(arg, plain) == "" {
		return arg
	}
	pieces := strings.Split(strings.ReplaceAll(arg, "%", batchPercent), `"`)
	for i, piece := range pieces {
		// A quote follows each piece, and before a quote the program halves the backslashes.
		backslashes := piece[len(strings.TrimRight(piece, `\`)):]
		pieces[i] = piece + backslashes
	}
	return `"` + strings.Join(pieces, `""`) + `"`
}
