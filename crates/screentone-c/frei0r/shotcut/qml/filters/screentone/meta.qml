import QtQuick 2.12
import org.shotcut.qml 1.0

Metadata {
    type: Metadata.Filter
    name: "Screentone"
    objectName: "screentone"
    mlt_service: "frei0r.screentone"
    qml: "ui.qml"
}
