package testrun

import (
	"strings"
	"testing"
)

// The quoting is used on Windows only, so no test on another platform can reach it through the binary.
func TestBatchQuoting(t *testing.T) {
	for arg, want := range map[string]string{
		`src/a.test.js`:       `src/a.test.js`,
		``:                    `""`,
		`adds two`:            `"adds two"`,
		`^(saves|loads)$`:     `"^(saves|loads)$"`,
		`-Dtest=A#a+b,B`:      `"-Dtest=A#a+b,B"`,
		`a&b>c`:               `"a&b>c"`,
		`says "a & b"`:        `"says ""a & b"""`,
		`takes 5% of %PRICE%`: `"takes 5%%cd:~,% of %%cd:~,%PRICE%%cd:~,%"`,
		`a\.b \"c`:            `"a\.b \\""c"`,
		`my folder\`:          `"my folder\\"`,
	} {
		got, err := batchCommandLine(`C:\Program Files\nodejs\npx.cmd`, []string{"jest", arg})
		want = `cmd.exe /d /e:on /v:off /s /c ""C:\Program Files\nodejs\npx.cmd" jest ` + want + `"`
		if err != nil || got != want {
			t.Errorf("%s:\ngot  %s, %v\nwant %s", arg, got, err, want)
		}
	}
}

func TestWhatNoBatchFileCanBeGiven(t *testing.T) {
	for _, arg := range []string{"two\nlines", strings.Repeat("x", maxBatchLine)} {
		if line, err := batchCommandLine("mvn.cmd", []string{arg}); err == nil {
			t.Errorf("got %.80q", line)
		}
	}
}

func TestBatchFilesAreKnownByExtension(t *testing.T) {
	for program, want := range map[string]bool{"npx.cmd": true, "gradlew.BAT": true, "node.exe": false, "cmd": false} {
		if isBatchFile(program) != want {
			t.Errorf("%s: want %v", program, want)
		}
	}
}
