package scout

import (
	"encoding/xml"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"autoresearch/internal/textfile"
)

// cargoDependency is for a manifest that does not parse.
var cargoDependency = regexp.MustCompile(`(?m)^([\w-]+) *= *(?:"[\^~=]?\d|\{ *version)`)

func (p *project) readCargo() {
	if !p.top["Cargo.toml"] {
		return
	}
	manifest := p.readTOML("Cargo.toml")
	p.uses("rust", "cargo")
	p.workspace = p.workspace || manifest["workspace"] != nil
	tables := []table{manifest, manifest.at("workspace")}
	for _, platform := range manifest.at("target").keys() {
		tables = append(tables, manifest.at("target", platform))
	}
	for _, t := range tables {
		for _, key := range []string{"dependencies", "dev-dependencies", "build-dependencies"} {
			p.Dependencies = append(p.Dependencies, t.at(key).keys()...)
		}
	}
	if manifest == nil {
		for _, match := range cargoDependency.FindAllStringSubmatch(readFile(filepath.Join(p.path, "Cargo.toml")), -1) {
			p.Dependencies = append(p.Dependencies, match[1])
		}
	}
	p.script("build", "cargo build --release", "Cargo.toml", "")
	p.script("test", "cargo test", "Cargo.toml", "")
	var benches []string
	declared, _ := manifest["bench"].([]any)
	for _, bench := range declared {
		fields, _ := bench.(map[string]any)
		benches = append(benches, stringsIn(fields["name"])...)
	}
	if len(benches) == 0 {
		for _, file := range p.Glob("benches/*.rs") {
			benches = append(benches, strings.TrimSuffix(path.Base(file), ".rs"))
		}
	}
	if len(benches) > 0 {
		p.script("bench", "cargo bench", "Cargo.toml", "")
	}
	for _, name := range benches {
		p.script("bench:"+name, "cargo bench --bench "+textfile.ShellWord(name), "Cargo.toml", "")
	}
}

var goRequirement = regexp.MustCompile(`(?m)^(?:require)?[ \t]+(\S+) v\S+[ \t]*$`)

func (p *project) readGo() {
	if !p.top["go.mod"] {
		// A package of a module above the scanned directory is a project too.
		inModule := false
		for _, dir := range p.above[1:] {
			inModule = inModule || p.parent == nil && p.extensions[".go"] > 0 && exists(filepath.Join(dir, "go.mod"))
		}
		if !inModule {
			return
		}
	}
	p.uses("go", "go")
	for _, match := range goRequirement.FindAllStringSubmatch(p.manifest("go.mod"), -1) {
		p.Dependencies = append(p.Dependencies, match[1])
	}
	p.script("build", "go build ./...", "go.mod", "")
	p.script("test", "go test ./...", "go.mod", "")
}

var gradleDependency = regexp.MustCompile(`["'][\w.-]+:([\w.-]+)(?::[^"'\n]*)?["']`)

func (p *project) readJVM() {
	language := "java"
	if p.extensions[".kt"] > p.extensions[".java"] {
		language = "kotlin"
	}
	wrapped := func(wrapper, tool string) string {
		if p.top[wrapper] {
			return "./" + wrapper
		}
		return tool
	}
	if p.top["pom.xml"] {
		var pom struct {
			Dependencies []string `xml:"dependencies>dependency>artifactId"`
			Modules      []string `xml:"modules>module"`
		}
		// The text is decoded already, whatever encoding its declaration names.
		text := p.manifest("pom.xml")
		p.warn("pom.xml", xml.Unmarshal([]byte(text[max(0, strings.Index(text, "<project")):]), &pom))
		p.uses(language, "maven")
		p.Dependencies, p.workspace = append(p.Dependencies, pom.Dependencies...), p.workspace || pom.Modules != nil
		p.script("build", wrapped("mvnw", "mvn")+" package", "pom.xml", "")
		p.script("test", wrapped("mvnw", "mvn")+" test", "pom.xml", "")
		return
	}
	for _, name := range []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"} {
		if !p.top[name] {
			continue
		}
		p.uses(language, "gradle")
		for _, match := range gradleDependency.FindAllStringSubmatch(p.manifest(name), -1) {
			p.Dependencies = append(p.Dependencies, match[1])
		}
		p.workspace = p.workspace || p.has("settings.gradle", "settings.gradle.kts")
		p.script("build", wrapped("gradlew", "gradle")+" build", name, "")
		p.script("test", wrapped("gradlew", "gradle")+" test", name, "")
		return
	}
}
