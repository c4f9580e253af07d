package wire

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// tag is a parsed `net` struct tag.
type tag struct {
	min, max, step                  float64
	hasMin, hasMax, hasStep         bool
	length, deadband                float64
	hasLength, hasDeadband          bool
	snap, cooldown                  float64
	hasSnap, hasCooldown            bool
	angle, quat                     bool
	lerp, pulse, keep, owned, local bool
}

func (t tag) ranged() bool { return t.hasMin || t.hasMax }

func parseTag(text string) (tag, error) {
	var t tag
	flags := map[string]*bool{"angle": &t.angle, "quat": &t.quat, "lerp": &t.lerp, "pulse": &t.pulse, "keep": &t.keep, "owned": &t.owned, "-": &t.local}
	numbers := map[string]struct {
		value *float64
		given *bool
	}{
		"min": {&t.min, &t.hasMin}, "max": {&t.max, &t.hasMax}, "step": {&t.step, &t.hasStep},
		"snap": {&t.snap, &t.hasSnap}, "cooldown": {&t.cooldown, &t.hasCooldown},
		"len": {&t.length, &t.hasLength}, "deadband": {&t.deadband, &t.hasDeadband},
	}

	for word := range strings.SplitSeq(text, ",") {
		key, value, hasValue := strings.Cut(word, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		number, isNumber := numbers[key]
		switch {
		case key == "" && !hasValue:
		case flags[key] != nil && hasValue:
			return t, fmt.Errorf("%s takes no value", key)
		case flags[key] != nil:
			*flags[key] = true
		case !isNumber:
			return t, fmt.Errorf("unknown word %q; use min, max, step, angle, quat, lerp, snap, pulse, cooldown, keep, owned, len, deadband or -", key)
		case *number.given:
			return t, fmt.Errorf("%s is given twice", key)
		default:
			parsed, ok := parseFraction(value)
			if !ok {
				return t, fmt.Errorf("%s=%q is not a number such as 2.5 or 1/64", key, value)
			}
			*number.value, *number.given = parsed, true
		}
	}
	return t, t.check()
}

func (t tag) check() error {
	switch {
	case t.angle && t.quat:
		return errors.New("a field cannot be both angle and quat")
	case (t.angle || t.quat) && t.ranged():
		return errors.New("angle and quat take a step, but no min or max")
	case t.hasSnap && (!t.lerp || t.snap <= 0):
		return errors.New("snap is a speed above zero, for a field that has lerp")
	case t.hasCooldown && (!t.pulse || t.cooldown <= 0):
		return errors.New("cooldown is seconds above zero, for a field that has pulse")
	case t.hasLength && (t.length < 1 || t.length > maxLength || t.length != math.Trunc(t.length)):
		return fmt.Errorf("len is a whole number from 1 to %d", maxLength)
	case t.hasDeadband && t.deadband <= 0:
		return errors.New("deadband must be above zero")
	case t.hasStep && t.step <= 0:
		return errors.New("step must be above zero")
	case t.hasStep && !t.ranged() && !t.angle && !t.quat, t.hasMin && !t.hasMax:
		return errors.New("a range needs a max")
	case t.ranged() && t.min >= t.max:
		return fmt.Errorf("min %g is not below max %g", t.min, t.max)
	}
	return nil
}

func parseFraction(text string) (float64, bool) {
	top, bottom, isFraction := strings.Cut(text, "/")
	if !isFraction {
		bottom = "1"
	}
	numerator, errTop := strconv.ParseFloat(top, 64)
	denominator, errBottom := strconv.ParseFloat(bottom, 64)
	value := numerator / denominator
	return value, errTop == nil && errBottom == nil && finite(value)
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
