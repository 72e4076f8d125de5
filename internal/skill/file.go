package skill

import (
	"encoding/json"
	"unicode/utf8"
)

// File is a file that goes with a request, under a relative path.
type File struct {
	Path       string `json:"path"`
	Content    string `json:"content"`
	Executable bool   `json:"executable,omitempty"`
}

// plainFile is a [File] without its methods.
type plainFile File

// savedFile keeps content that is not UTF-8, which a JSON string would spoil.
type savedFile struct {
	plainFile
	Bytes []byte `json:"content_base64,omitempty"`
}

// MarshalJSON writes content that is not UTF-8 as content_base64.
func (f File) MarshalJSON() ([]byte, error) {
	saved := savedFile{plainFile: plainFile(f)}
	if !utf8.ValidString(f.Content) {
		saved.Content, saved.Bytes = "", []byte(f.Content)
	}
	return json.Marshal(saved)
}

// UnmarshalJSON reads what [File.MarshalJSON] wrote.
func (f *File) UnmarshalJSON(data []byte) error {
	var saved savedFile
	err := json.Unmarshal(data, &saved)
	*f = File(saved.plainFile)
	f.Content += string(saved.Bytes)
	return err
}
