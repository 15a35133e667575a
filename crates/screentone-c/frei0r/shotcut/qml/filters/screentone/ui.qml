import QtQuick 2.12
import QtQuick.Controls 2.12
import QtQuick.Layouts 1.12

Item {
    width: 350
    height: 120

    // The filter's `threads` is left unset, since MLT would then cut each frame into slices.
    Component.onCompleted: {
        if (filter.isNew)
            filter.set("shader", "crt");
        shader.text = filter.get("shader");
        values.text = filter.get("values");
        alpha.checked = filter.get("alpha") === "1";
    }

    GridLayout {
        anchors.fill: parent
        anchors.margins: 8
        columns: 2

        Label {
            text: "Shader or preset"
        }
        TextField {
            id: shader
            Layout.fillWidth: true
            onEditingFinished: filter.set("shader", text)
        }
        Label {
            text: "Values"
        }
        TextField {
            id: values
            placeholderText: "curve 0.5; glow 0.8"
            Layout.fillWidth: true
            onEditingFinished: filter.set("values", text)
        }
        CheckBox {
            id: alpha
            text: "Use the shader's alpha"
            Layout.columnSpan: 2
            onClicked: filter.set("alpha", checked ? "1" : "0")
        }
    }
}
