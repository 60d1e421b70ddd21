"""Questions about what keeps breaking, and what is yet to be built."""

from __future__ import annotations

from graphdb.code.answers.question import (
    Parameter,
    Question,
    trusted,
    within,
)

HIGH_RISK_NODES = Question(
    "high_risk_nodes",
    "The symbols, files, endpoints and screens whose tests keep failing, the worst first.",
    (Parameter("min_risk_score", "The least risk score, from 0 to 1.", 0.5),),
    f"""MATCH (n) WHERE n.risk_score >= $min_risk_score
WITH n WHERE n:CodeEntity AND NOT n:ArchivedEntity AND n.stale IS NULL
  AND {within("n")}
RETURN n.qualified_name AS name, labels(n)[0] AS kind, n.risk_score AS risk_score,
       n.bug_frequency AS bug_frequency, n.flakiness AS flakiness, n.test_count AS test_count,
       n.path AS file, n.line AS line
ORDER BY risk_score DESC, name, kind""",
)

# An IMPLEMENTS without a score was stated by a user or a tool, and is no guess.
UNIMPLEMENTED_REQUIREMENTS = Question(
    "unimplemented_requirements",
    "The requirements that nothing implements, even in part, each with the best guess if any.",
    (Parameter("min_score", "The least score at which code counts as implementing one.", 0.5),),
    f"""MATCH (wanted:Requirement)
WHERE wanted.stale IS NULL AND {within("wanted")}
  AND NOT EXISTS {{
    MATCH (wanted)-[:Child*0..]->(part:Requirement)<-[r:IMPLEMENTS]-(code)
    WHERE part.stale IS NULL AND code.stale IS NULL AND coalesce(r.score, 1) >= $min_score
      AND {trusted("r")}
  }}
CALL (wanted) {{
  MATCH (wanted)<-[r:IMPLEMENTS]-(code) WHERE code.stale IS NULL
  WITH code.qualified_name AS name, r.score AS score ORDER BY score DESC, name
  RETURN collect([name, score])[0] AS guess
}}
RETURN wanted.qualified_name AS requirement, wanted.name AS title, wanted.path AS file,
       wanted.line AS line, guess[0] AS best_guess, guess[1] AS score
ORDER BY file, line, requirement""",
)
