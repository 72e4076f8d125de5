package capture

import (
	_ "embed"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Masking a shorter value would blot out ordinary words and numbers.
const minSecretRunes = 8

// webhook names the URL of notifications, which lets whoever has it post.
const webhook = "AUTORESEARCH_NOTIFY_URL"

var (
	secretName = regexp.MustCompile(`(?i)((^|_)(KEY|PASS|PAT)|_PWD|(API|ACCESS|SECRET|PRIVATE)KEY|API_KEYS|TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?)\d*(_|$)`)
	pathName   = regexp.MustCompile(`(?i)_(FILE|PATH|DIR)$`)
	// A leading slash is not enough: one base64 key in 64 starts with one.
	pathValue = regexp.MustCompile(`^(~|\.\.?|/[a-z0-9._-]+|/(Users|Volumes|Library|Applications|System))(/|$)`)
)

// modelKeys has a name on each line. Keys that a harness needs for more than
// models, such as HF_TOKEN and those of AWS, are not among them.
//
//go:embed modelkeys.txt
var modelKeys string

// MoreKeys names a variable that lists more of them, with spaces between. It has
// only names, which are no secret.
const MoreKeys = "AUTORESEARCH_KEY_VARIABLES"

// IsModelKey reports whether the variable holds a model provider's key.
func IsModelKey(name string) bool {
	for _, list := range []string{modelKeys, os.Getenv(MoreKeys)} {
		for key := range strings.FieldsSeq(list) {
			if key == name {
				return true
			}
		}
	}
	return false
}

// ModelKeys returns the values of this process's model keys, which must reach neither
// a repository nor a prompt.
func ModelKeys() (keys []string) {
	const shortest = 16 // less is a stand-in, such as a local server takes
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); IsModelKey(name) && len(strings.TrimSpace(value)) >= shortest {
			keys = append(keys, strings.TrimSpace(value))
		}
	}
	return keys
}

// MarkModelKeys makes model keys of these variables, for good. The mark lies in the
// environment, beside the keys, so that it holds wherever that is filtered or masked.
func MarkModelKeys(names []string) error {
	names = slices.DeleteFunc(slices.Clone(names), IsModelKey)
	if len(names) == 0 {
		return nil
	}
	return os.Setenv(MoreKeys, strings.Join(append(strings.Fields(os.Getenv(MoreKeys)), names...), " "))
}

// WithoutModelKeys returns a copy of an environment that has no model key but those passed.
func WithoutModelKeys(environ []string, passed ...string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return IsModelKey(name) && !slices.Contains(passed, name)
	})
}

// WithoutWebhook returns a copy of an environment, never nil, that lacks the URL of notifications.
func WithoutWebhook(environ []string) []string {
	return slices.DeleteFunc(append([]string{}, environ...), func(entry string) bool { return strings.HasPrefix(entry, webhook+"=") })
}

// Secrets returns the values to mask from an environment of NAME=value entries:
// model keys, the webhook, and whatever is named as a key, token, secret or password and is
// not a path.
func Secrets(environ []string) []string {
	var secrets []string
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		value = strings.TrimSpace(value)
		if utf8.RuneCountInString(value) < minSecretRunes || slices.Contains(secrets, value) {
			continue
		}
		isPath := pathName.MatchString(name) || pathValue.MatchString(value)
		if IsModelKey(name) || name == webhook || secretName.MatchString(name) && !isPath && name != MoreKeys {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// Masked is [Mask] with the secrets of this process's environment.
func Masked(text string) string { return Mask(text, Secrets(os.Environ())) }
