"""Can the judge be believed? Each check is a pure function of an `AuditSample`."""

from traitgraph.audit.auditing import Audit, AuditPlan, audit_findings, plan_audit
from traitgraph.audit.finding import AuditFinding

__all__ = ["Audit", "AuditFinding", "AuditPlan", "audit_findings", "plan_audit", "run_audit"]
