package capture

import (
	"strings"
	"testing"
)

func TestSecrets(t *testing.T) {
	for entry, want := range map[string]string{
		"OPENAI_API_KEY=sk-12345":                "sk-12345",
		"ANTHROPIC_API_KEY=/like/a/path":         "/like/a/path",
		"GITHUB_TOKEN=abc=defgh\r":               "abc=defgh",
		"AUTORESEARCH_NOTIFY_URL=http://h/t0p1c": "http://h/t0p1c",
		"PGPASSWORD=12345678":                    "12345678",
		"my_secret_2=12345678":                   "12345678",
		"AWS_SECRET_ACCESS_KEY=/Jal+rXU/tnFEMI":  "/Jal+rXU/tnFEMI",
		"OPENAI_API_KEY=1234567":                 "",
		"SSH_KEY=/home/me/.ssh/id":               "",
		"SSH_KEY=/Users/me/.ssh/id":              "",
		"TLS_KEY=~/server.pem":                   "",
		"TOKEN_FILE=config/token.txt":            "",
		"TOKENIZERS_PARALLELISM=disabled":        "",
		"MAX_TOKENS=10000000":                    "",
		"AUTORESEARCH_KEY_VARIABLES=SPARE_KEY":   "",
		"MONKEY=12345678":                        "",
		"KEYBOARD=12345678":                      "",
		"TOKEN":                                  "",
	} {
		if got := strings.Join(Secrets([]string{entry, entry}), ","); got != want {
			t.Errorf("%q gave %q, want %q", entry, got, want)
		}
	}
}

func TestIsModelKeySparesOtherSecrets(t *testing.T) {
	if !IsModelKey("GEMINI_API_KEY") || IsModelKey("HF_TOKEN") || IsModelKey("WANDB_API_KEY") {
		t.Error("a harness needs its own tokens, and no model's key")
	}
}

func TestMask(t *testing.T) {
	secrets := []string{"", "abcd", "abcdef", "efgh", "xyxy"}
	for text, want := range map[string]string{
		"abc":          "abc",
		"abcd, abcd":   "[masked], [masked]",
		"<abcdefgh>":   "<[masked]>",
		"<xyxyxy>efgh": "<[masked]>[masked]",

		"\x1b[31mab\x1b[mcd": "[masked]",
		"a\x00b\xc4c\u202ed": "[masked]",
		"\x1b[31mabcd\x00":   "\x1b[31m[masked]\x00",
	} {
		if got := Mask(text, secrets); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}
