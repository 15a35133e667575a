//! Errors as data, from which `js/errors.ts` makes a chain of exceptions.

use screentone_ir::Diagnostic;
use screentone_material::{EvaluationError, MaterialError};
use screentone_scene::BindingsError;
use serde_json::{Value, json};

/// An error as `{name, code, message, cause}`. The name is a class, and the cause is another error, a diagnostic or
/// null.
pub struct ErrorData(pub Value);

impl ErrorData {
    fn new(name: &str, code: &str, message: String, cause: Option<Value>) -> Self {
        Self(json!({ "name": name, "code": code, "message": message, "cause": cause }))
    }
}

pub fn diagnostic(Diagnostic { code, message, span, hints, .. }: &Diagnostic) -> Value {
    json!({ "code": code.as_str(), "message": message, "start": span.start, "end": span.end, "hints": hints })
}

impl From<MaterialError> for ErrorData {
    fn from(error: MaterialError) -> Self {
        Self::new("MeshMaterialError", error.code(), error.to_string(), error.diagnostic().map(diagnostic))
    }
}

impl From<EvaluationError> for ErrorData {
    fn from(error: EvaluationError) -> Self {
        let code = error.code();
        let message = error.to_string();
        let cause =
            if let EvaluationError::Material(cause) = error { Some(Self::from(cause).0) } else { None };
        Self::new("AuthoredMaterialEvaluationError", code, message, cause)
    }
}

impl From<BindingsError> for ErrorData {
    fn from(error: BindingsError) -> Self {
        let code = error.code();
        let message = error.to_string();
        let cause = match error {
            BindingsError::Bindings(_) => None,
            BindingsError::Material { source, .. } => Some(Self::from(source).0),
            BindingsError::Scene(error) => {
                Some(Self::new("EngineSceneError", error.code(), error.to_string(), None).0)
            }
        };
        Self::new("EngineMaterialBindingsError", code, message, cause)
    }
}
