"""The rules that find a reply's short answer: `choices`, `numbers`, and the `phrases` of both.

No pattern here may backtrack without a bound, because a model that loops writes thousands of the
same character.
"""
