using System.Linq;
using Picket;
using Picket.Components;
using Picket.Inspectors;
using StandIn;
using UnityEditor;
using UnityEngine;
using static Check;

static class InspectorTests
{
    static string Show(Editor inspector, Object target)
    {
        Engine.Shown.Clear();
        Engine.Drawn.Clear();
        inspector.target = target;
        inspector.OnInspectorGUI();
        return string.Join(", ", Engine.Shown);
    }

    public static void APartShowsWhatMattersWhatIsWrongAndWhatItDoes()
    {
        using (var scene = new TestScene("types: {idler: {tree: {wait: 9}}}"))
        {
            var sensor = TestScene.Add<PicketSensor>("ears");
            sensor.sense = Sense.Hearing;
            string shown = Show(new SensorInspector(), sensor);
            That(shown.StartsWith("sense, acuity") && shown.Contains("needs a PicketAgent"), shown);
            var agent = sensor.gameObject.AddComponent<PicketAgent>();
            agent.type = "idler";
            scene.Play(0.1);
            That(Show(new PartInspector(), agent).Contains("Doing: wait"), "it shows the running action");
        }
    }

    public static void AHandleAndAMenuEditFields()
    {
        using (new TestScene())
        {
            var sensor = TestScene.Add<PicketSensor>("eyes", 5, 5);
            Engine.Drag = 2;
            Engine.Send(new SensorInspector { target = sensor }, "OnSceneGUI");
            Story("9, 7, 4", sensor.cones.Select(cone => System.Math.Round(cone.range, 3)));
            That(Engine.Overridden == sensor, "a prefab's instance keeps the ranges");

            var property = new SerializedProperty();
            foreach (string clicked in new[] { "eat", "hunger" })
            {
                Engine.Clicked = clicked;
                Engine.Drawer<MethodNameDrawer>(new MethodNameAttribute(typeof(PicketActionAttribute)))
                    .OnGUI(new Rect(0, 0, 200, 20), property, new GUIContent());
            }
            Equal("eat", property.stringValue);
        }
    }

    public static void TheManagerChecksBrainsBeforeTheGameRuns()
    {
        using (var scene = new TestScene("types: {cook: {tree: [eat]}}"))
        {
            Engine.IsPlaying = false;
            Engine.Clicked = "Check brains";
            var cook = TestScene.Add<PicketAgent>("cook");
            That(Show(new ManagerInspector(), scene.Manager).Contains("game.yaml:2:"), "the method is missing");
            cook.gameObject.AddComponent<Assets.Scripts.Soldier>();
            That(Show(new ManagerInspector(), scene.Manager).EndsWith("No mistakes."), "now it is there");
        }
    }

    public static void AFormationIsDrawnWithForwardAtTheTop()
    {
        var formation = ScriptableObject.CreateInstance<PicketFormation>();
        formation.shape = PicketFormation.Layout.EchelonRight;
        Equal("shape, rowSpacing, columnSpacing, offset, turnWithLeader", Show(new FormationInspector(), formation));
        Vector3 leader = Engine.Drawn[0];
        Equal(8, Engine.Drawn.Count(dot => dot.x > leader.x && dot.y > leader.y && dot.y < 160));
    }

    public static void EveryComponentDrawsAGizmo()
    {
        using (var scene = new TestScene())
        {
            scene.Manager.debugDraw = PicketManager.Overlay.Agents;
            PicketRoute route = TestScene.Route(1, 1, 2, 2);
            var squad = TestScene.Add<PicketSquad>("squad");
            GameObject body = TestScene.Add<PicketAgent>("body", parent: squad).gameObject;
            scene.Play(0.1);
            var kinds = typeof(PicketPart).Assembly.GetTypes().Where(type =>
                type.IsSubclassOf(typeof(PicketPart)) && !type.IsAbstract);
            foreach (Component part in kinds.Select(kind =>
                kind == typeof(PicketRoute) ? route : kind == typeof(PicketSquad) ? squad : body.AddComponent(kind))
                    .Append(scene.Manager))
            {
                Engine.Drawn.Clear();
                Engine.Send(part, "OnDrawGizmos");
                Engine.Send(part, "OnDrawGizmosSelected");
                That(Engine.Drawn.Count > 0, part.GetType().Name + " draws");
            }
        }
    }
}
