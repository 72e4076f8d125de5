package api

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// listing has a line for each thing that a caller can depend on. A line leaves out what
// may change without harm: names of parameters, and where an aliased type is declared.
type listing struct {
	lines, leaks []string
	// aliases has the public names of internal types.
	aliases map[*types.TypeName]string
	// subject is the declaration being listed.
	subject string
}

func describe(packages []*types.Package) *listing {
	l := &listing{aliases: map[*types.TypeName]string{}}
	var exported []types.Object
	for _, p := range packages {
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				exported = append(exported, object)
			}
		}
	}
	for _, object := range exported {
		_, isType := object.(*types.TypeName)
		if named, ok := types.Unalias(object.Type()).(*types.Named); isType && ok && !isPublic(named.Obj()) {
			l.aliases[named.Obj()] = nameOf(object)
		}
	}
	for _, object := range exported {
		l.declaration(object)
	}
	slices.Sort(l.lines)
	l.leaks = slices.Compact(l.leaks)
	return l
}

func isPublic(name *types.TypeName) bool {
	return name.Pkg() == nil || name.Exported() && !slices.Contains(strings.Split(name.Pkg().Path(), "/"), "internal")
}

func nameOf(object types.Object) string {
	if object.Pkg() == nil {
		return object.Name()
	}
	return object.Pkg().Name() + "." + object.Name()
}

func (l *listing) add(format string, args ...any) {
	l.lines = append(l.lines, fmt.Sprintf(format, args...))
}

func (l *listing) declaration(object types.Object) {
	l.subject = nameOf(object)
	switch object := object.(type) {
	case *types.Const:
		l.add("const %s %s = %s", l.subject, l.spell(object.Type()), object.Val().ExactString())
	case *types.Var:
		l.add("var %s %s", l.subject, l.spell(object.Type()))
	case *types.Func:
		l.add("func %s%s", l.subject, l.signature(object.Signature()))
	case *types.TypeName:
		l.members(object.Type())
	}
}

// members gives an interface one line, since a new method breaks whoever implements it.
func (l *listing) members(t types.Type) {
	if spelt := l.spell(t); spelt != l.subject {
		l.add("type %s = %s", l.subject, spelt)
		return
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		l.add("type %s struct", l.subject)
		l.fields(fields)
	} else {
		l.add("type %s %s", l.subject, l.spell(t.Underlying()))
	}
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method := selection.Obj().(*types.Func); method.Exported() {
			receiver := l.subject
			if types.NewMethodSet(t).Lookup(nil, method.Name()) == nil {
				receiver = "*" + receiver
			}
			l.add("method (%s).%s%s", receiver, method.Name(), l.signature(method.Signature()))
		}
	}
}

func (l *listing) fields(s *types.Struct) {
	for i := range s.NumFields() {
		field, notes := s.Field(i), ""
		if field.Embedded() {
			notes = " embedded"
		}
		if s.Tag(i) != "" {
			notes += " `" + s.Tag(i) + "`"
		}
		if field.Exported() {
			l.add("field %s.%s %s%s", l.subject, field.Name(), l.spell(field.Type()), notes)
		} else if promoted, ok := pointee(field.Type()).Underlying().(*types.Struct); ok && field.Embedded() {
			l.fields(promoted)
		}
	}
}

func pointee(t types.Type) types.Type {
	if pointer, ok := t.(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// spell writes a type as an outside caller would, and notes where none could.
func (l *listing) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		name, aliased := l.aliases[t.Obj()]
		if !aliased {
			if name = nameOf(t.Obj()); !isPublic(t.Obj()) {
				l.leaks = append(l.leaks, l.subject+" names "+name)
			}
		}
		for argument := range t.TypeArgs().Types() {
			name += "[" + l.spell(argument) + "]"
		}
		return name
	case *types.Pointer:
		return "*" + l.spell(t.Elem())
	case *types.Slice:
		return "[]" + l.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), l.spell(t.Elem()))
	case *types.Map:
		return "map[" + l.spell(t.Key()) + "]" + l.spell(t.Elem())
	case *types.Chan:
		return [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + l.spell(t.Elem())
	case *types.Signature:
		return "func" + l.signature(t)
	case *types.Struct:
		var fields []string
		for field := range t.Fields() {
			fields = append(fields, field.Name()+" "+l.spell(field.Type()))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case *types.Interface:
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+l.signature(method.Signature()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	}
	return t.String()
}

func (l *listing) signature(s *types.Signature) string {
	spellAll := func(tuple *types.Tuple) (all []string) {
		for v := range tuple.Variables() {
			all = append(all, l.spell(v.Type()))
		}
		return all
	}
	params, results := spellAll(s.Params()), spellAll(s.Results())
	if last := len(params) - 1; s.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}
