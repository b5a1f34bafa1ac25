"""Can the judge be believed? Each check is a pure function of an `AuditSample`."""

from traitgraph.quality.audit.auditing import Audit, AuditPlan, audit_findings, plan_audit, run_audit
from traitgraph.quality.audit.finding import AuditFinding

__all__ = ["Audit", "AuditFinding", "AuditPlan", "audit_findings", "plan_audit", "run_audit"]
