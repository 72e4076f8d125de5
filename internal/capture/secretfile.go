package capture

import "regexp"

var secretFile = regexp.MustCompile(`(?i)(^|/)(\.env[^/]*|[^/]*\.(env|pem|key|p12|pfx|jks|keystore|kdbx|tfstate|tfvars)|id_(rsa|dsa|ecdsa|ed25519)[^/]*|` +
	`[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials)|\.?(credentials|secrets)|\.?(credentials|secrets?|service[_-]account|client_secret)\.(json|ya?ml|toml|ini|txt|csv|xml|cfg|conf|properties)|secrets\.py)$|` +
	`(^|/)(\.(ssh|aws|gnupg|secrets)(/|$)|(secrets|\.env[^/]*)/)`)

// IsSecretFile reports whether a path with forward slashes suggests keys or
// passwords, so that no model may be shown the file. A directory's path must end in
// a slash, since one named credentials is more likely a package.
func IsSecretFile(path string) bool { return secretFile.MatchString(path) }
