package control

import (
	"cmp"
	"slices"
	"time"
)

// Skill returns the mean of a party's players' skills.
func (p *Party) Skill() (mean float64) {
	for _, player := range p.Players {
		mean += player.Skill / float64(len(p.Players))
	}
	return mean
}

// candidate is a party as MatchBySkill sees it.
type candidate struct {
	*Party
	skill   float64
	regions []string
	taken   bool
}

// MatchBySkill is the usual [Matcher]. Each party in turn, from the one that has
// waited longest, gathers those nearest in skill, within its window, with whom it
// shares a region, and packs them into teams. The match starts if it is full, or
// if that party has waited StartAfter and it has MinPlayers and no empty team.
func MatchBySkill(now time.Time, e Experience, waiting []*Party) (matches []Match) {
	inTurn := make([]*candidate, len(waiting))
	for i, party := range waiting {
		inTurn[i] = &candidate{Party: party, skill: party.Skill()}
		for _, c := range e.rank(party.Players) {
			inTurn[i].regions = append(inTurn[i].regions, c.region)
		}
	}
	bySkill := slices.SortedStableFunc(slices.Values(inTurn), func(a, b *candidate) int { return cmp.Compare(a.skill, b.skill) })
	for _, anchor := range inTurn {
		if anchor.taken {
			continue
		}
		waited := now.Sub(anchor.Since)
		draft := e.gather(anchor, bySkill, e.SkillWindow+e.SkillGrowth*waited.Seconds())
		shortHanded := waited >= time.Duration(e.StartAfter) && draft.players >= e.MinPlayers && (e.Teams == 0 || !slices.Contains(draft.sizes, 0))
		if draft.players < e.MaxPlayers && !shortHanded {
			continue
		}
		for _, c := range draft.members {
			c.taken = true
		}
		bySkill = slices.DeleteFunc(bySkill, func(c *candidate) bool { return c.taken })
		matches = append(matches, draft.teams)
	}
	return matches
}

// draft is a match in the making.
type draft struct {
	members []*candidate
	players int
	regions []string
	teams   Match
	sizes   []int
}

// gather widens outwards from a party's skill until the match is full or the window is spent.
func (e *Experience) gather(anchor *candidate, bySkill []*candidate, window float64) (d draft) {
	d.regions = anchor.regions
	d.add(e, anchor)
	above, _ := slices.BinarySearchFunc(bySkill, anchor.skill, func(c *candidate, skill float64) int { return cmp.Compare(c.skill, skill) })
	for below := above - 1; d.players < e.MaxPlayers && (below >= 0 || above < len(bySkill)); {
		var next *candidate
		if below < 0 || above < len(bySkill) && bySkill[above].skill-anchor.skill <= anchor.skill-bySkill[below].skill {
			next, above = bySkill[above], above+1
		} else {
			next, below = bySkill[below], below-1
		}
		if max(next.skill-anchor.skill, anchor.skill-next.skill) > window {
			break
		}
		if next != anchor {
			d.add(e, next)
		}
	}
	return d
}

// add takes a party in if it shares a region with the others and all still fit into teams.
func (d *draft) add(e *Experience, c *candidate) {
	shared := slices.DeleteFunc(slices.Clone(d.regions), func(region string) bool { return !slices.Contains(c.regions, region) })
	if len(shared) == 0 || d.players+len(c.Players) > e.MaxPlayers {
		return
	}
	if d.teams == nil {
		d.teams, d.sizes = make(Match, max(e.Teams, 1)), make([]int, max(e.Teams, 1))
	}
	if !d.fit(e, c) && !d.repack(e, c) {
		return
	}
	d.members, d.players, d.regions = append(d.members, c), d.players+len(c.Players), shared
}

// fit puts a party on the smallest team. Since parties come in order of skill, that also keeps teams even.
func (d *draft) fit(e *Experience, c *candidate) bool {
	team := slices.Index(d.sizes, slices.Min(d.sizes))
	if d.sizes[team]+len(c.Players) > e.teamSize() {
		return false
	}
	d.teams[team], d.sizes[team] = append(d.teams[team], c.Party), d.sizes[team]+len(c.Players)
	return true
}

// repack deals all the parties again, the largest first, to make room for one more.
func (d *draft) repack(e *Experience, c *candidate) bool {
	again := draft{teams: make(Match, len(d.teams)), sizes: make([]int, len(d.sizes))}
	largestFirst := func(a, b *candidate) int { return cmp.Compare(len(b.Players), len(a.Players)) }
	for _, member := range slices.SortedStableFunc(slices.Values(append(slices.Clone(d.members), c)), largestFirst) {
		if !again.fit(e, member) {
			return false
		}
	}
	d.teams, d.sizes = again.teams, again.sizes
	return true
}
