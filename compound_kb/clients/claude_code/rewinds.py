"""Finding the turns of a Claude Code conversation that the user rewound.

Being off the chain of parents is no proof, since parallel calls, compaction and lost lines all break that chain.
The proof is a later prompt in the same place.
"""

from typing import NamedTuple

from compound_kb.transcripts.lines import Json, as_text


class Place(NamedTuple):
    after: str  # the nearest prompt or reply up the chain; bookkeeping lines do not move it
    turn: int


class Turns:
    """A turn is a prompt with all that follows from it. Turn 0 is what precedes any prompt."""

    def __init__(self) -> None:
        self._starts = [Place("", 0)]  # by turn: where its prompt was given
        self._places: dict[str, Place] = {}  # by line
        self._latest = self._starts[0]

    def add(self, record: Json, is_prompt: bool, is_reply: bool) -> int:
        """Take the file's next line, and give its turn."""
        id = as_text(record.get("uuid"))
        place = self._places.get(id)
        if place is None:
            place = self._parent(record, id, is_prompt)
            if is_prompt:
                self._starts.append(place)
                place = Place(id, len(self._starts) - 1)
            elif is_reply:
                place = Place(id, place.turn)
            if not id:
                return place.turn
            self._places[id] = place
        self._latest = place
        return place.turn

    def _parent(self, record: Json, id: str, is_prompt: bool) -> Place:
        if parent := as_text(record.get("parentUuid")):
            # A line that is missing stood just before the first that names it.
            return self._places.get(parent) or self._places.setdefault(parent, Place(parent, self._latest.turn))
        # A second root may be a reworded opening prompt. After further turns, it may as well be a broken chain.
        if is_prompt and "parentUuid" in record and self._starts[self._latest.turn].turn == 0:
            return Place(f"opening of {record.get('sessionId')}", 0)
        return Place(id, self._latest.turn)

    def rewound(self) -> set[int]:
        newest_in_place = {place: turn for turn, place in enumerate(self._starts) if place.after}
        last_descendant = list(range(len(self._starts)))
        for turn, place in reversed(list(enumerate(self._starts))):
            last_descendant[place.turn] = max(last_descendant[place.turn], last_descendant[turn])
        rewound = set[int]()
        for turn, place in enumerate(self._starts):
            # A branch that went on after its rival began is alive, in a second terminal.
            if place.turn in rewound or newest_in_place.get(place, 0) > last_descendant[turn]:
                rewound.add(turn)
        return rewound
