package ssh

import (
	"fmt"
	"strings"

	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/remotehost"
)

// commandLine is the text that the account's login shell reads.
type commandLine struct {
	text string
	// keepsWords is true for <arg>. With <args>, the words that the shell makes are split again, even if they were quoted.
	keepsWords bool
}

func readCommandLine(body *model.Field) (commandLine, error) {
	command := strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(body.Child("command").Text())
	words, kept := append([]string{command}, body.Texts("args")...), body.Texts("arg")
	for _, word := range kept {
		if strings.Contains(word, " ") && !isQuoted(word) {
			word = strings.NewReplacer(`\`, `\\`, " ", `\ `).Replace(word)
		}
		words = append(words, word)
	}
	if command == "" {
		return commandLine{}, model.Faultf(model.SeverityError, codeUnknown, "the <command> is empty")
	}
	return commandLine{text: strings.Join(words, " "), keepsWords: len(kept) > 0}, nil
}

func isQuoted(word string) bool {
	return (word[0] == '"' || word[0] == '\'') && word[len(word)-1] == word[0]
}

// script puts a wrapper before the line, as Oozie does. So only the line's first command has its words split again,
// and its failure counts whatever follows a ";", "|" or "&". Descriptor 9 is open until the wrapper has ended.
// Oozie's wrapper is a bash script, which decides what echo does and what reads a script with no #! line.
func (l commandLine) script() string {
	call := `$*`
	if l.keepsWords {
		call = `program=$1; shift; $program "$@"`
	}
	wrapper := `(` + call + `) 9>&-; status=$?; echo $status >"$0.status"; exit $status`
	return fmt.Sprintf(`HOWDAH_WRAPPER=$0.first HOWDAH_SHELL=$(command -v bash || echo sh)
export HOWDAH_WRAPPER HOWDAH_SHELL
printf '%%s\n' %s >"$HOWDAH_WRAPPER" || exit
{ { "${SHELL:-sh}" -c %s 9>&1 >&8 8>&-; echo $? >"$0.status"; } | cat; } 8>&1
for file in "$HOWDAH_WRAPPER.status" "$0.status"; do
	[ -e "$file" ] && read -r status <"$file" && [ "$status" != 0 ] && exit "$status"
done
[ -s "$0.status" ]
`, remotehost.Quote(wrapper), remotehost.Quote(`"$HOWDAH_SHELL" "$HOWDAH_WRAPPER" `+l.text))
}
