"""Can the judge be believed? Each check is a pure function of a `Sample`."""

from traitgraph.analysis.audit.auditing import Audit, AuditPlan, audit_findings, plan_audit, run_audit
from traitgraph.analysis.audit.finding import AuditFinding

__all__ = ["Audit", "AuditFinding", "AuditPlan", "audit_findings", "plan_audit", "run_audit"]
