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
	anchor  *candidate
	members []*candidate
	players int
	regions []string
	teams   Match
	sizes   []int
	// tooLarge is the size of the smallest party that has not fitted.
	tooLarge int
}

// gather drafts a match around a party. If small parties took the places of large ones and it is not full, the large ones get the first pick.
func (e *Experience) gather(anchor *candidate, bySkill []*candidate, window float64) draft {
	d := e.newDraft(anchor)
	d.widen(e, bySkill, window, 1, e.MaxPlayers)
	if large := d.tooLarge; d.players < e.MaxPlayers && large <= e.teamSize() {
		again := e.newDraft(anchor)
		again.widen(e, bySkill, window, large, e.MaxPlayers)
		again.widen(e, bySkill, window, 1, large-1)
		if again.players > d.players {
			return again
		}
	}
	return d
}

func (e *Experience) newDraft(anchor *candidate) draft {
	teams := max(e.Teams, 1)
	d := draft{anchor: anchor, regions: anchor.regions, teams: make(Match, teams), sizes: make([]int, teams), tooLarge: e.teamSize() + 1}
	d.add(e, anchor)
	return d
}

// widen adds parties of some sizes, outwards from the anchor's skill, until the match is full or the window is spent.
func (d *draft) widen(e *Experience, bySkill []*candidate, window float64, smallest, largest int) {
	anchor := d.anchor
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
		if size := len(next.Players); next != anchor && size >= smallest && size <= largest && size < d.tooLarge {
			d.add(e, next)
		}
	}
}

// add takes a party in if it shares a region with the others and all still fit into teams.
func (d *draft) add(e *Experience, c *candidate) {
	near := func(region string) bool { return slices.Contains(c.regions, region) }
	if !slices.ContainsFunc(d.regions, near) {
		return
	}
	if d.players+len(c.Players) > e.MaxPlayers || !d.deal(e, []*candidate{c}, new(1)) && !d.repack(e, c) {
		d.tooLarge = len(c.Players)
		return
	}
	d.members, d.players = append(d.members, c), d.players+len(c.Players)
	d.regions = slices.DeleteFunc(slices.Clone(d.regions), func(region string) bool { return !near(region) })
}

// deal puts each party on the smallest team that leaves room for the rest, within a number of tries.
// Since parties come in order of skill, that also keeps teams even.
func (d *draft) deal(e *Experience, parties []*candidate, tries *int) bool {
	if len(parties) == 0 {
		return true
	}
	party, size := parties[0].Party, len(parties[0].Players)
	for had := slices.Min(d.sizes); had+size <= e.teamSize() && *tries > 0; had++ {
		team := slices.Index(d.sizes, had)
		if team < 0 {
			continue
		}
		*tries--
		d.teams[team], d.sizes[team] = append(d.teams[team], party), had+size
		if d.deal(e, parties[1:], tries) {
			return true
		}
		d.teams[team], d.sizes[team] = d.teams[team][:len(d.teams[team])-1], had
	}
	return false
}

// repack deals all the parties again, the largest first, to make room for one more.
func (d *draft) repack(e *Experience, c *candidate) bool {
	const triesPerParty = 8
	again := draft{teams: make(Match, len(d.teams)), sizes: make([]int, len(d.sizes))}
	largestFirst := func(a, b *candidate) int { return cmp.Compare(len(b.Players), len(a.Players)) }
	parties := slices.SortedStableFunc(slices.Values(append(slices.Clone(d.members), c)), largestFirst)
	if !again.deal(e, parties, new(triesPerParty*len(parties))) {
		return false
	}
	d.teams, d.sizes = again.teams, again.sizes
	return true
}
