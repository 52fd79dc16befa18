package el

import (
	"fmt"
	"strings"
)

// UndefinedError reports a variable that has no value.
type UndefinedError struct {
	Name string
	// Dotted is the whole of a name like a.b.c when a property of that name exists,
	// which an expression can reach only through a function.
	Dotted string
}

func (e *UndefinedError) Error() string {
	if e.Dotted != "" {
		return fmt.Sprintf("variable %q is not defined (read a property with dots in its name as wf:conf('%s'))", e.Name, e.Dotted)
	}
	return fmt.Sprintf("variable %q is not defined", e.Name)
}

// UnknownFunctionError reports a call of a function that does not exist.
type UnknownFunctionError struct{ Name string }

func (e *UnknownFunctionError) Error() string {
	return fmt.Sprintf("there is no function %s()", e.Name)
}

func (env Env) function(name string) (Function, bool) {
	if f, ok := basicFunctions()[name]; ok || env.Function == nil {
		return f, ok
	}
	return env.Function(name)
}

func (env Env) variable(name string) (Value, bool) {
	if env.Variable != nil {
		if text, ok := env.Variable(name); ok {
			return text, true
		}
	}
	return Constant(name)
}

// checkCalls refuses a bad call even where short-circuiting would skip it, as Oozie does.
func checkCalls(expr node, env Env) (err error) {
	walk(expr, func(n node) {
		if c, ok := n.(call); ok && err == nil {
			if f, found := env.function(c.name); !found {
				err = &UnknownFunctionError{c.name}
			} else if f.Arity != len(c.args) {
				err = fmt.Errorf("%s() takes %d argument(s), not %d", c.name, f.Arity, len(c.args))
			}
		}
	})
	return err
}

func eval(n node, env Env) (Value, error) {
	value, err := evalRaw(n, env)
	if text, ok := value.(string); ok && strings.Contains(text, Gap) {
		return StripGaps(text), err
	}
	return value, err
}

func evalAll(nodes []node, env Env) ([]Value, error) {
	values := make([]Value, len(nodes))
	for i, n := range nodes {
		var err error
		if values[i], err = eval(n, env); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func evalBool(n node, env Env) (bool, error) {
	value, err := eval(n, env)
	if err != nil {
		return false, err
	}
	return toBool(value)
}

// evalRaw leaves the Gap marks in a variable's or function's text.
func evalRaw(n node, env Env) (Value, error) {
	switch n := n.(type) {
	case literal:
		return n.value, nil
	case variable:
		if value, ok := env.variable(n.name); ok {
			return value, nil
		}
		return nil, &UndefinedError{Name: n.name}
	case member:
		return n.eval(env)
	case unary:
		return n.eval(env)
	case binary:
		return n.eval(env)
	case choice:
		branch, err := n.pick(env)
		if err != nil {
			return nil, err
		}
		return eval(branch, env)
	case call:
		args, err := evalAll(n.args, env)
		if err != nil {
			return nil, err
		}
		f, _ := env.function(n.name)
		return f.Call(args)
	}
	return nil, fmt.Errorf("unknown expression node %T", n)
}

func (n choice) pick(env Env) (node, error) {
	holds, err := evalBool(n.condition, env)
	if holds {
		return n.then, err
	}
	return n.otherwise, err
}

func (n member) eval(env Env) (Value, error) {
	if err := n.dottedProperty(env); err != nil {
		return nil, err
	}
	of, err := eval(n.of, env)
	if of == nil || err != nil {
		return nil, err
	}
	key, err := eval(n.key, env)
	if key == nil || err != nil {
		return nil, err
	}
	members, ok := of.(Map)
	if !ok {
		return nil, fmt.Errorf("%s has no member %s", describe(of), describe(key))
	}
	return members[ToString(key)], nil
}

// dottedProperty explains ${a.b} when the author meant the property named "a.b".
func (n member) dottedProperty(env Env) error {
	const mostDots = 16
	dotted := ""
	for range mostDots {
		key, ok := n.key.(literal)
		if !ok {
			return nil
		}
		dotted = "." + ToString(key.value) + dotted
		switch of := n.of.(type) {
		case member:
			n = of
		case variable:
			if _, exists := env.variable(of.name + dotted); exists {
				return &UndefinedError{Name: of.name, Dotted: of.name + dotted}
			}
			return nil
		default:
			return nil
		}
	}
	return nil
}

func (n unary) eval(env Env) (Value, error) {
	operand, err := eval(n.operand, env)
	switch {
	case err != nil:
		return nil, err
	case n.op == "-":
		return negate(operand)
	case n.op == "empty":
		return isEmpty(operand), nil
	}
	holds, err := toBool(operand)
	return !holds, err
}

func (n binary) eval(env Env) (Value, error) {
	if n.op == "&&" || n.op == "||" {
		left, err := evalBool(n.left, env)
		if err != nil || left == (n.op == "||") {
			return left, err
		}
		return evalBool(n.right, env)
	}
	operands, err := evalAll([]node{n.left, n.right}, env)
	if err != nil {
		return nil, err
	}
	switch left, right := operands[0], operands[1]; n.op {
	case "==", "!=":
		same, err := equal(left, right)
		return same == (n.op == "=="), err
	case "<", ">", "<=", ">=":
		return ordered(n.op, left, right)
	default:
		return arithmetic(n.op, left, right)
	}
}
